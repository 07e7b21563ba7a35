"""What the rankers are told about each answer, vote and candidate of a block.

Each function's inputs include those of the one before it, so a ranker that knows less can read
them too.
"""

import numpy as np

from crowdscribe.fusion.align.ballots import (
    Ballots,
    Columns,
    Floats,
    Indices,
    shifted,
    sums,
    words_around,
)
from crowdscribe.fusion.ranking.english import English
from crowdscribe.fusion.ranking.ranker import MOST_ANSWERS, Inputs, vote_scale
from crowdscribe.fusion.ranking.resemblance import Rivalry, join_columns
from crowdscribe.fusion.ranking.word_counts import OtherClips
from crowdscribe.fusion.workers.habits import HABITS, answer_habits
from crowdscribe.fusion.workers.history import History
from crowdscribe.fusion.workers.skill import USUAL_ERROR_RATE, answer_errors, beliefs, error_rate


def head_count_inputs(ballots: Ballots, chances: Floats | None = None) -> Inputs:
    """What costs next to nothing. `chances` is a first guess, by default from the head count."""
    if chances is None:
        chances = beliefs(ballots, np.full(len(ballots.answers), USUAL_ERROR_RATE))
    errors = answer_errors(ballots, chances)
    lengths = ballots.per_answer(ballots.vote_word > 0)
    answers: Columns = {
        "errors": np.sqrt(errors),
        "others_errors": ballots.others_mean(errors),
        "length": np.clip((lengths + 1) / (ballots.others_mean(lengths) + 1), 0, 2),
        "blank": lengths == 0,
    }
    own = chances[ballots.vote_candidate].astype(np.float32)
    votes: Columns = {"empty": ballots.vote_word == 0}
    for step in (-2, -1, 1, 2):
        votes[f"own_chance{step:+}"] = shifted(own, ballots.vote_answer, step, 1)
    candidates = _head_count_columns(ballots, chances)
    return Inputs(
        answers, votes, candidates, np.zeros_like(ballots.candidate_word), np.zeros(len(chances))
    )


def text_inputs(ballots: Ballots, history: History, english: English | None = None) -> Inputs:
    """Adds the workers' records, the project's words, spelling, and English if it is given."""
    worker_habits = history.worker_habits(ballots)
    chances = beliefs(ballots, error_rate(worker_habits[:, 1], worker_habits[:, 0]))
    inputs = head_count_inputs(ballots, chances)
    counted = np.array([clip.name in history.clips for clip in ballots.clips], float)
    inputs.answers.update(_habit_columns(ballots, chances, worker_habits, counted))
    of_votes, of_candidates = join_columns(ballots, chances)
    inputs.votes.update(of_votes | _gap_columns(ballots))
    inputs.candidates.update(of_candidates | _coalition_columns(ballots, chances))

    words, winners = ballots.candidate_word, ballots.winners(chances)
    leaders = words_around(words[winners], ballots.slot_clip, 2)
    around = [near[ballots.candidate_slot] for near in leaders]
    before, after = around[1:3]
    others = OtherClips(ballots, history.words, counted, winners)
    keys = ballots.candidate_clip * len(ballots.vocabulary) + words
    _, in_clip = np.unique(keys, return_inverse=True)
    elsewhere = np.bincount(in_clip, chances)[in_clip] - chances
    inputs.candidates.update(
        others.word_columns(),
        project_clips=np.full(len(words), np.log1p(min(len(history.clips), 3000))),
        elsewhere_in_clip=np.minimum(elsewhere, 2) * (words > 0),
        repeats_neighbour=(words > 0) & ((words == before) | (words == after)),
        pair_before=others.pair_counts(before, np.where(words > 0, words, after)),
        pair_after=others.pair_counts(np.where(words > 0, words, before), after),
    )

    rivalry = Rivalry(ballots)
    likeness = {"spelling": rivalry.similarity(ballots.vocabulary)}
    if english:
        known = english.in_dictionary[words]
        sound = rivalry.similarity(english.sounds) * (known[rivalry.one] & known[rivalry.other])
        likeness |= {
            "sound": sound,
            "homophone": (sound == 1) * 1.0,
            "misspelling": likeness["spelling"] * ~known[rivalry.other],
        }
        _add_fluency(inputs, ballots, english)
        inputs.candidates.update(english.word_columns() | english.context_columns(around))
        inputs = inputs._replace(word_classes=english.classes[words])
    for name, alike in likeness.items():
        inputs.candidates[f"{name}_votes"] = rivalry.support(alike**2, inputs.candidates["votes"])
        inputs.candidates[f"{name}_chance"] = rivalry.support(alike, chances)
    return inputs


def _head_count_columns(ballots: Ballots, chances: Floats) -> Columns:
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


def _habit_columns(
    ballots: Ballots, chances: Floats, worker_habits: Floats, counted_clips: Floats
) -> Columns:
    """An answer's own habits, and its worker's in all the other clips."""
    own = answer_habits(ballots, chances)
    counted = (counted_clips * (ballots.answer_counts > 1))[ballots.answer_clip]
    habits = np.maximum(0, worker_habits - own * counted[:, None])
    compared = habits[:, 0]
    rates = error_rate(habits[:, 1], compared)
    columns: Columns = {
        "experience": np.log1p(np.minimum(compared, 200)),
        "skill": np.log(1 / np.clip(rates, 0.01, 0.9) - 1),
    }
    for at, name in enumerate(HABITS):
        columns[f"usual_{name}"] = np.sqrt(np.minimum(1, habits[:, at] / (compared + 1)))
        if at >= HABITS.index("omissions"):  # The head count has the others.
            columns[f"own_{name}"] = np.sqrt(own[:, at])
    return columns


def _gap_columns(ballots: Ballots) -> Columns:
    """A long gap, or one at the end, is someone giving up rather than hearing nothing."""
    spoken = ballots.vote_word > 0
    typed: Indices = np.cumsum(spoken)
    runs = typed + ballots.vote_answer
    gaps = np.log1p(np.minimum(np.bincount(runs, ~spoken), 20))[runs]
    typed_before = typed - (typed - spoken)[ballots.answer_vote[ballots.vote_answer]]
    typed_after = ballots.per_answer(spoken)[ballots.vote_answer] - typed_before
    return {
        "gap_after": gaps,
        "gap_before": shifted(gaps, ballots.vote_answer, -1, 0),
        "nothing_before": typed_before == spoken,
        "nothing_after": typed_after == 0,
    }


def _coalition_columns(ballots: Ballots, chances: Floats) -> Columns:
    """People who side together again and again may have copied the same recogniser."""
    place = np.arange(len(ballots.answers)) - np.searchsorted(
        ballots.answer_clip, ballots.answer_clip
    )
    marks: Floats = np.ldexp(1.0, place % 30)  # a bit for each answer; past 30, they share
    coalitions = ballots.tally(marks[ballots.vote_answer]).astype(np.intp)
    _, numbers = np.unique((ballots.candidate_clip << 36) + coalitions, return_inverse=True)
    again = np.bincount(numbers)[numbers] - 1
    slots = ballots.slot_counts[ballots.candidate_clip]
    return {
        "coalition_again": np.log1p(np.minimum(again, 20)),
        "coalition_share": np.sqrt(again / (slots + 2)),
    }


def _add_fluency(inputs: Inputs, ballots: Ballots, english: English) -> None:
    """How like English each answer is as a whole, and around each of its votes."""
    logs, lifts = english.own_context()
    typed = np.maximum(ballots.per_answer(ballots.vote_word > 0), 1)
    unknown = (ballots.vote_word > 0) & ~english.in_dictionary[ballots.vote_word]
    for name, values in (("fluency", lifts), ("unknown_words", unknown * 1.0)):
        mean = ballots.per_answer(values) / typed
        inputs.answers[name] = mean
        inputs.answers[f"relative_{name}"] = mean - ballots.others_mean(mean)
    answer, slot = ballots.vote_answer, ballots.vote_slot
    voters = ballots.answer_counts[ballots.slot_clip]
    for name, values in (("trigrams", logs), ("lifts", lifts)):
        window = values + sum(shifted(values, answer, step, 0) for step in (-1, 1, 2))
        means = sums(slot, window, len(voters)) / voters
        inputs.votes[f"own_{name}"] = window - means[slot]
    before, after = (shifted(unknown, answer, step, False) for step in (-1, 1))
    inputs.votes["unknown_neighbour"] = before | after
