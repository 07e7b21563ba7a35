"""What the draft ranker is told: what the text rankers think, and what the machine does."""

from itertools import compress, count

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from crowdscribe.fusion.align.ballots import Ballots, Columns, Flags, Floats, shifted, sums
from crowdscribe.fusion.drafts.drafted import Likelihoods, counterparts
from crowdscribe.fusion.drafts.likelihoods import wording
from crowdscribe.fusion.drafts.slots import DraftSlots
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.ranking.ranker import MOST_ANSWERS, Inputs, vote_scale
from crowdscribe.text.normalise import spoken_words

_OF_ANSWERS = ("skill", "errors", "length", "own_misspellings", "usual_shared_substitutions")
_OF_VOTES = ("empty", "gap_after", "gap_before", "nothing_before", "nothing_after")
_OF_CANDIDATES = (
    *("empty", "letters", "first_slot", "last_slot", "is_whole", "split_share"),
    *("chosen_elsewhere", "repeats_neighbour", "clip_unanimity", "coalition_share"),
)
# These are 0 for a clip in another language.
_OF_ENGLISH_ANSWERS = ("relative_fluency", "unknown_words")
_OF_ENGLISH_CANDIDATES = (
    *("not_in_dictionary", "unigram", "trigrams_below_best", "lifts_below_best"),
    *("trigram_lift", "next_trigram_lift", "homophone_chance", "sound_chance"),
)
_ODDS_BY_TRUST = 0.7
_FAR = 30.0  # nats; a word that could not be scored is taken to be this unlikely


def styled(drafts: DraftSlots, text: Inputs, punctuated: bool) -> Inputs:
    """The text rankers judge a worker by their capitals and punctuation, and so trust a plain draft
    much more than a punctuated one. Its style says nothing of a machine, so both views are taken.
    """
    answers = dict(text.answers)
    known = np.sqrt(1 - np.exp(-answers["experience"][drafts.answers]))
    for habit in ("capitals", "punctuation"):
        for name, value in ((f"own_{habit}", 1), (f"usual_{habit}", known)):
            answers[name] = answers[name].copy()
            answers[name][drafts.answers] = value * punctuated
    return text._replace(answers=answers)


def draft_inputs(
    drafts: DraftSlots, text: Inputs, plain: Floats, punctuated: Floats, crowd: Floats
) -> Inputs:
    """All but what `with_trust` adds.

    The first chances take the draft for one more answer, `styled` each way. `crowd`'s are without.
    """
    as_worker = (plain + punctuated) / 2
    ballots = drafts.ballots
    slot, clip = ballots.candidate_slot, ballots.candidate_clip
    english = np.ones(len(ballots.clips)) * ("unigram" in text.candidates)
    is_draft = np.zeros(len(slot))
    is_draft[drafts.candidates] = 1
    people = np.minimum(drafts.blind_counts, MOST_ANSWERS)[clip]
    votes = (ballots.tally() - is_draft) * vote_scale(ballots)[clip]
    of_votes, of_stretches = _stretch_columns(drafts)
    candidates: Columns = {
        **{name: text.candidates[name] for name in _OF_CANDIDATES},
        **{name: text.candidates.get(name, np.zeros(len(slot))) for name in _OF_ENGLISH_CANDIDATES},
        "english": english[clip],
        "is_draft": is_draft,
        "draft_is_empty": ~drafts.spoken[slot],
        "per_person": 1 / people,
        "people": people,
        "people_share": votes / people,
        "log_votes": np.log1p(votes),
        "like_draft": _likeness(drafts) * (1 - is_draft),
        **_chance_columns(drafts, "as_worker", as_worker),
        "plain_log_odds": _log_odds(plain),
        "punctuated_log_odds": _log_odds(punctuated),
        **_chance_columns(drafts, "crowd", crowd),
        **_confidence_columns(drafts, is_draft),
        **of_stretches,
    }
    answers: Columns = {
        **{name: text.answers[name] for name in _OF_ANSWERS},
        **{n: text.answers.get(n, np.zeros(len(ballots.answers))) for n in _OF_ENGLISH_ANSWERS},
        "is_draft": np.isin(np.arange(len(ballots.answers)), drafts.answers),
    }
    of_votes |= {name: text.votes[name] for name in _OF_VOTES}
    priors = np.log((as_worker + 1e-3) / _none_of_them(ballots, as_worker)) / 2
    return Inputs(answers, of_votes, candidates, np.zeros_like(slot), priors)


def with_trust(inputs: Inputs, trust: Trust) -> Inputs:
    is_draft = inputs.candidates["is_draft"]
    values = {
        "machine_wer": np.log(np.clip(trust.machine_wer, 0.01, 0.7) / 0.1),
        "crowd_wer": np.log(np.clip(trust.crowd_wer, 0.05, 0.5) / 0.2),
        "overconfidence": np.log(np.clip(trust.overconfidence, 0.1, 8)),
        "checked": trust.words / (trust.words + 200),
    }
    columns: Columns = {name: np.full(len(is_draft), value) for name, value in values.items()}
    columns |= {f"own_{name}": value * is_draft for name, value in values.items()}
    # Few machines can be trained on, too few to teach that odds follow the error rate.
    priors = inputs.priors - _ODDS_BY_TRUST * columns["own_overconfidence"]
    return inputs._replace(candidates=inputs.candidates | columns, priors=priors)


def _log_odds(chances: Floats) -> Floats:
    odds: Floats = (chances + 0.005) / (1.005 - chances)
    return np.log(odds)


def _none_of_them(ballots: Ballots, chances: Floats) -> Floats:
    totals = sums(ballots.candidate_slot, chances, len(ballots.slot_clip))
    return np.maximum(1 - totals, 1e-3)[ballots.candidate_slot]


def _chance_columns(drafts: DraftSlots, name: str, chances: Floats) -> Columns:
    ballots = drafts.ballots
    slot, clip, own = ballots.candidate_slot, ballots.slot_clip, chances[drafts.candidates]
    slots = np.maximum(ballots.slot_counts, 4)
    leading: Floats = np.maximum.reduceat(chances, ballots.slot_candidate)
    return {
        name: chances,
        f"{name}_log_odds": _log_odds(chances),
        f"{name}_none": np.log(_none_of_them(ballots, chances)),
        f"{name}_draft_before": shifted(own, clip, -1, 1)[slot],
        f"{name}_draft_after": shifted(own, clip, 1, 1)[slot],
        f"{name}_draft_in_clip": np.sqrt(ballots.per_clip(np.abs(1 - own)) / slots)[clip][slot],
        f"{name}_doubt_in_clip": np.sqrt(ballots.per_clip(np.abs(1 - leading)) / slots)[clip][slot],
    }


def _likeness(drafts: DraftSlots) -> Floats:
    ballots = drafts.ballots
    drafted = ballots.candidate_word[drafts.candidates][ballots.candidate_slot]
    pairs = ballots.spell(ballots.candidate_word), ballots.spell(drafted)
    return cpdist(*pairs, scorer=Levenshtein.normalized_similarity).astype(float)


def _confidence_columns(drafts: DraftSlots, is_draft: Floats) -> Columns:
    """Log odds against the draft, from those of an unknown machine, and 0 where none is given."""
    ballots, own = drafts.ballots, [one.draft for one in drafts.drafted]
    slot, clip = ballots.candidate_slot, ballots.slot_clip
    of_words = np.array([any(word.confidence is not None for word in one.words) for one in own])
    of_clip = of_words | np.array([one.confidence is not None for one in own])
    words = np.maximum(ballots.per_clip(drafts.spoken), 1)
    doubts = drafts.doubts(Trust())

    def log_odds(chances: Floats) -> Floats:
        odds: Floats = (chances + 0.002) / (1.01 - np.minimum(chances, 1))
        return np.log(odds * 9)

    beside = np.maximum(shifted(doubts, clip, -1, 0), shifted(doubts, clip, 1, 0))
    columns = {
        "doubt": log_odds(doubts) * drafts.spoken * of_words[clip],
        "doubt_beside": log_odds(beside) * (beside > 0) * of_words[clip],
        "doubt_in_clip": (log_odds(drafts.expected_errors(Trust()) / words) * of_clip)[clip],
        "missed": (log_odds(drafts.missed(Trust()) / words) * of_words)[clip] * ~drafts.spoken,
    }
    return {
        "has_word_confidences": of_words[clip][slot],
        "has_confidence": of_clip[clip][slot],
        **{name: values[slot] for name, values in columns.items()},
        **{f"own_{name}": values[slot] * is_draft for name, values in columns.items()},
    }


def _stretch_columns(drafts: DraftSlots) -> tuple[Columns, Columns]:
    """A stretch is where one answer departs from the draft, with the word that they next share."""
    ballots = drafts.ballots
    theirs = drafts.votes[ballots.vote_slot]
    differs: Flags = ballots.vote_word != ballots.vote_word[theirs]
    shared = ~differs & (ballots.vote_word > 0)
    stretch = np.cumsum(shared) - shared + ballots.vote_answer

    def in_stretch(values: Floats) -> Floats:
        return sums(stretch, values, 0)[stretch] * differs

    log_probs, ends, scored = _log_probs(drafts)
    last = np.ones(len(stretch), bool)
    last[:-1] = np.diff(ballots.vote_answer) != 0
    log_probs_to_end = log_probs + ends[ballots.vote_answer] * last
    changes = in_stretch(differs.astype(np.float64))
    gains = in_stretch(log_probs_to_end - log_probs_to_end[theirs])
    votes: Columns = {
        "changes": np.log1p(changes),
        "added": np.arcsinh(
            in_stretch(np.sign(ballots.vote_word) - 1.0 * drafts.spoken[ballots.vote_slot])
        ),
        "log_prob": _squashed(log_probs),
        "gain": _squashed(gains),
    }
    heard = scored[ballots.candidate_clip]
    candidates: Columns = {"scored": heard}
    for name, values in {
        "log_prob": log_probs,
        "next_log_prob": shifted(log_probs_to_end, ballots.vote_answer, 1, 0),
        "gain": gains,
        "gain_a_change": gains / np.maximum(changes, 1),
    }.items():
        best = np.full(len(heard), -np.inf)
        np.maximum.at(best, ballots.vote_candidate, values)
        candidates[f"best_{name}"] = _squashed(best)
    own = -candidates["best_log_prob"][drafts.candidates]
    usual = ballots.per_clip(own) / np.maximum(ballots.per_clip(drafts.spoken), 1)
    candidates["draft_surprise"] = np.sqrt(abs(own))[ballots.candidate_slot]
    candidates["usual_surprise"] = np.sqrt(abs(usual))[ballots.candidate_clip]
    return votes, candidates


def _log_probs(drafts: DraftSlots) -> tuple[Floats, Floats, Floats]:
    """Of each vote and of each answer's end; and whether each clip has any."""
    ballots = drafts.ballots
    votes, ends = np.zeros(len(ballots.vote_word)), np.zeros(len(ballots.answers))
    scored, answers = np.zeros(len(ballots.clips)), count()
    for at, (clip, drafted) in enumerate(zip(ballots.clips, drafts.drafted, strict=True)):
        said = spoken_words(drafted.draft.text, clip.language)
        scored[at] = " ".join(said) in drafted.likelihoods
        for one, words, row, answer in zip(
            clip.answers, clip.words, clip.rows, answers, strict=False
        ):
            if scored[at]:
                typed = wording(one.text, said, clip.language)
                slots = ballots.answer_vote[answer] + np.fromiter(compress(count(), row), np.intp)
                *votes[slots], ends[answer] = _carried(drafted.likelihoods, typed, words)
    return votes, ends, scored


def _carried(likelihoods: Likelihoods, typed: str, words: list[str]) -> Floats:
    """From the wording that was scored to the `words`, which may be spelled otherwise."""
    if typed not in likelihoods:
        return np.full(len(words) + 1, -_FAR)
    places = np.array([*counterparts(words, typed.split()), len(words)], np.intp)
    return sums(places, np.array(likelihoods[typed]), len(words) + 1)


def _squashed(nats: Floats) -> Floats:
    return np.arcsinh(np.clip(nats, -_FAR, _FAR))
