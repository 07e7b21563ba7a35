"""What the ranker is told about each answer, vote and candidate of a block."""

import numpy as np

from crowdscribe.fusion.ballots import (
    Ballots,
    Columns,
    Floats,
    Indices,
    shifted,
    sums,
    words_around,
)
from crowdscribe.fusion.english import English
from crowdscribe.fusion.habits import HABITS, answer_habits
from crowdscribe.fusion.history import History
from crowdscribe.fusion.ranker import MOST_ANSWERS, Inputs, vote_scale
from crowdscribe.fusion.resemblance import Rivalry, join_columns, joins
from crowdscribe.fusion.skill import answer_errors, beliefs, error_rate
from crowdscribe.fusion.word_counts import OtherClips


def head_count_columns(ballots: Ballots, chances: Floats) -> Columns:
    """The features of each candidate that cost next to nothing."""
    clip, slot = ballots.candidate_clip, ballots.candidate_slot
    answers = np.minimum(ballots.answer_counts, MOST_ANSWERS)[clip]
    votes = ballots.tally() * vote_scale(ballots)[clip]
    leading = np.maximum.reduceat(chances, ballots.slot_candidate)
    unanimity = np.maximum.reduceat(votes / answers, ballots.slot_candidate)
    slots = np.maximum(ballots.slot_counts, 1)
    place = np.arange(len(ballots.slot_clip)) - ballots.clip_slot[ballots.slot_clip]
    letters = np.array(list(map(len, ballots.vocabulary)))[ballots.candidate_word]
    columns: Columns = {
        "answers": answers,
        "per_answer": 1 / answers,
        "votes": votes,
        "share": votes / answers,
        "lone": votes <= 1,
        "votes_below_best": ballots.below_best(votes),
        "rivals": np.minimum(ballots.candidate_counts, MOST_ANSWERS)[slot],
        "chance": chances,
        "log_odds": np.log((chances + 1e-3) / (1.001 - chances)),
        "empty": ballots.candidate_word == 0,
        "letters": np.log1p(np.minimum(letters, 20)),
        "clip_unanimity": (ballots.per_clip(unanimity) / slots)[clip],
        "clip_slots": np.log(np.minimum(slots, 80))[clip],
        "first_slot": (place == 0)[slot],
        "last_slot": (place == slots[ballots.slot_clip] - 1)[slot],
    }
    for step in (-1, 1):
        columns[f"unanimity{step:+}"] = shifted(unanimity, ballots.slot_clip, step, 1)[slot]
        columns[f"leading{step:+}"] = shifted(leading, ballots.slot_clip, step, 1)[slot]
    return columns


def skill_chances(ballots: Ballots, history: History) -> Floats:
    """Each candidate's chance, going only by its voters' skill."""
    compared, errors = history.worker_habits(ballots)[:, :2].T
    return beliefs(ballots, error_rate(errors, compared))


class Describer:
    """Measures once what is fixed, and the rest for any estimate of the candidates' chances."""

    def __init__(self, ballots: Ballots, history: History, with_english: bool) -> None:
        self._ballots = ballots
        self.first_chances = skill_chances(ballots, history)
        counted = np.array([clip.name in history.clips for clip in ballots.clips], float)
        self._other_clips = OtherClips(
            ballots, history.words, counted, ballots.winners(self.first_chances)
        )
        self._rivalry = Rivalry(ballots)
        self._joins = joins(ballots)
        self._likeness = {"spelling": self._rivalry.similarity(ballots.vocabulary)}
        self._answers = self._answer_columns(history, counted)
        self._votes = self._gap_columns()
        self._candidates = self._other_clips.word_columns() | {
            "project_clips": np.full(
                len(self.first_chances), np.log1p(min(len(history.clips), 3000))
            )
        }
        self._english = English(ballots) if with_english else None
        if self._english:
            self._add_english(self._english)
        votes = ballots.tally() * vote_scale(ballots)[ballots.candidate_clip]
        for name, likeness in self._likeness.items():
            self._candidates[f"{name}_votes"] = self._rivalry.support(likeness**2, votes)

    def inputs(self, chances: Floats) -> Inputs:
        ballots = self._ballots
        slot, words = ballots.candidate_slot, ballots.candidate_word
        leaders = words[ballots.winners(chances)]
        around = [near[slot] for near in words_around(leaders, ballots.slot_clip, 2)]
        before, after = around[1:3]

        votes, candidates = join_columns(ballots, self._joins, chances)
        own = chances[ballots.vote_candidate]
        for step in (-2, -1, 1, 2):
            votes[f"own_chance{step:+}"] = shifted(own, ballots.vote_answer, step, 1)

        size = len(ballots.vocabulary)
        _, in_clip = np.unique(ballots.candidate_clip * size + words, return_inverse=True)
        elsewhere = np.bincount(in_clip, chances)[in_clip] - chances
        pairs = self._other_clips.pair_counts
        candidates |= head_count_columns(ballots, chances) | {
            "elsewhere_in_clip": np.minimum(elsewhere, 2) * (words > 0),
            "repeats_neighbour": (words > 0) & ((words == before) | (words == after)),
            "pair_before": pairs(before, np.where(words > 0, words, after)),
            "pair_after": pairs(np.where(words > 0, words, before), after),
        }
        for name, likeness in self._likeness.items():
            candidates[f"{name}_chance"] = self._rivalry.support(likeness, chances)
        classes = np.zeros_like(words)
        if self._english:
            candidates |= self._english.context_columns(around)
            classes = self._english.classes[words]
        errors = answer_errors(ballots, chances)
        answers = {"errors": np.sqrt(errors), "others_errors": ballots.others_mean(errors)}
        return Inputs(
            self._answers | answers, self._votes | votes, self._candidates | candidates, classes
        )

    def _answer_columns(self, history: History, counted_clips: Floats) -> Columns:
        ballots = self._ballots
        own = answer_habits(ballots, self.first_chances)
        counted = (counted_clips * (ballots.answer_counts > 1))[ballots.answer_clip]
        habits = np.maximum(0, history.worker_habits(ballots) - own * counted[:, None])
        compared = habits[:, 0]
        rates = error_rate(habits[:, 1], compared)
        lengths = ballots.per_answer(ballots.vote_word > 0)
        return (
            {f"own_{name}": np.sqrt(own[:, at]) for at, name in enumerate(HABITS) if at > 3}
            | {
                f"usual_{name}": np.sqrt(np.minimum(1, habits[:, at] / (compared + 1)))
                for at, name in enumerate(HABITS)
            }
            | {
                "experience": np.log1p(np.minimum(compared, 200)),
                "skill": np.log(1 / np.clip(rates, 0.01, 0.9) - 1),
                "length": np.clip((lengths + 1) / (ballots.others_mean(lengths) + 1), 0, 2),
            }
        )

    def _gap_columns(self) -> Columns:
        """A long gap, or one at the end, is someone giving up rather than hearing nothing."""
        ballots = self._ballots
        spoken = ballots.vote_word > 0
        typed = np.cumsum(spoken)
        runs = typed + ballots.vote_answer
        gaps = np.bincount(runs, ~spoken)
        typed_before = typed - (typed - spoken)[ballots.answer_vote[ballots.vote_answer]]
        typed_after = ballots.per_answer(spoken)[ballots.vote_answer] - typed_before
        return {
            "empty": ~spoken,
            "gap_after": np.log1p(np.minimum(gaps[runs], 20)),
            "gap_before": np.log1p(np.minimum(shifted(gaps[runs], ballots.vote_answer, -1, 0), 20)),
            "nothing_before": typed_before == spoken,
            "nothing_after": typed_after == 0,
        }

    def _add_english(self, english: English) -> None:
        ballots = self._ballots
        words = ballots.candidate_word
        self._candidates |= english.word_columns()
        known = english.in_dictionary[words]
        both_known = known[self._rivalry.one] & known[self._rivalry.other]
        sound = self._rivalry.similarity(english.sounds) * both_known
        self._likeness["sound"] = sound
        self._likeness["homophone"] = (sound == 1) * 1.0
        self._likeness["misspelling"] = self._likeness["spelling"] * ~known[self._rivalry.other]

        logs, lifts = english.own_context()
        typed = np.maximum(ballots.per_answer(ballots.vote_word > 0), 1)
        unknown = (ballots.vote_word > 0) & ~english.in_dictionary[ballots.vote_word]
        for name, values in (("fluency", lifts), ("unknown_words", unknown)):
            mean = ballots.per_answer(values) / typed
            self._answers[name] = mean
            self._answers[f"relative_{name}"] = mean - ballots.others_mean(mean)
        answer, slot = ballots.vote_answer, ballots.vote_slot
        voters = ballots.answer_counts[ballots.slot_clip]
        for name, values in (("trigrams", logs), ("lifts", lifts)):
            window = values + sum(shifted(values, answer, step, 0) for step in (-1, 1, 2))
            means = sums(slot, window, len(voters)) / voters
            self._votes[f"own_{name}"] = window - means[slot]
        self._votes["unknown_neighbour"] = shifted(unknown, answer, -1, False) | shifted(
            unknown, answer, 1, False
        )
