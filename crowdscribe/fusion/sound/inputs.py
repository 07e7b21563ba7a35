"""What the last ranker is told: the chances from the text, and how each candidate sounds."""

import math
from collections.abc import Mapping

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Columns, Flags, Floats, Indices, sums
from crowdscribe.fusion.ranking.ranker import Inputs
from crowdscribe.fusion.sound.evidence import Evidence, Fit, as_heard, current

_UNPLACED = Fit(math.nan, 0)
_FROM_THE_TEXT = (
    "empty",
    "letters",
    "per_answer",
    "share",
    "first_slot",
    "last_slot",
    "spelling_chance",
    "chosen_elsewhere",
    "leading-1",
    "leading+1",
)
_FAR = 300.0  # nats; what could not be aligned is taken to be this far behind
# Frames are far from independent, so this many nats of the model's count for one.
_NATS = (8, 25, 80)


def heard_clips(ballots: Ballots, evidence: Mapping[str, Evidence]) -> list[Evidence | None]:
    """Each clip's evidence, where it was measured for these very slots."""
    found = (current(evidence.get(clip.name), clip.words) for clip in ballots.clips)
    return [
        one if one and one.fits and len(one.fits) == len(clip.rows[0]) else None
        for clip, one in zip(ballots.clips, found, strict=True)
    ]


def sound_inputs(
    ballots: Ballots, heard: list[Evidence | None], text: Inputs, chances: Floats
) -> Inputs:
    slot = ballots.candidate_slot
    none_of_them = np.maximum(1 - sums(slot, chances, len(ballots.slot_clip)), 1e-6)[slot]
    candidates: Columns = {name: text.candidates[name] for name in _FROM_THE_TEXT}
    candidates |= {
        "chance": chances,
        "log_chance": np.log(chances + 1e-4),
        "log_none": np.log(none_of_them),
        # Such a word's pronunciation is a guess.
        "not_in_dictionary": text.candidates.get("not_in_dictionary", np.zeros(len(slot))),
        # The model hardly hears these endings, as in "placed in" and "place in".
        **{f"ends_in_{end}": _ends_in(ballots, end) for end in ("ed", "s")},
        **_phrase_columns(ballots, heard, chances),
        **_fit_columns(ballots, heard, chances),
    }
    answers = {"fit_below_best": _squashed(_answer_fits(ballots, heard))}
    votes = {"empty": text.votes["empty"]}
    priors = np.log(np.maximum(chances, 1e-9) / none_of_them)
    return Inputs(answers, votes, candidates, np.zeros_like(slot), priors)


def _ends_in(ballots: Ballots, end: str) -> Flags:
    flags: Flags = np.array([word.endswith(end) for word in ballots.vocabulary])
    return flags[ballots.candidate_word]


def _phrase_columns(ballots: Ballots, heard: list[Evidence | None], chances: Floats) -> Columns:
    """By how much the sound moves each candidate's odds, summed over the phrases that have it."""
    lengths, members, gains = _phrases(ballots, heard)
    phrase = np.repeat(np.arange(len(lengths)), lengths)
    count = len(chances)
    priors = sums(phrase, np.log(chances[members] + 1e-4), len(lengths))[phrase]
    gains = np.clip(gains, -5 * _FAR, 5 * _FAR)[phrase]
    best = np.full(count, -5 * _FAR)
    np.maximum.at(best, members, gains)
    before = ballots.shares(sums(members, np.exp(priors), count))
    tried = before > 0
    columns: Columns = {
        "tried": tried,
        "best_gain_below_best": _squashed(ballots.below_best(best)),
        "best_gain": _squashed(best) * tried,
    }
    for nats in _NATS:
        after = ballots.shares(sums(members, np.exp(priors + gains / nats), count))
        columns[f"heard_{nats}"] = after - before
        columns[f"log_heard_{nats}"] = np.log((after + 1e-3) / (before + 1e-3))
    # More phones fit almost any sound a little better.
    letters = np.array(list(map(len, ballots.vocabulary)))[ballots.candidate_word[members]]
    phrase_letters = sums(phrase, letters, len(lengths))[phrase]
    weights = np.exp(priors + gains / _NATS[1])
    own = sums(members, weights * phrase_letters, count)
    own /= np.maximum(sums(members, weights, count), 1e-300)
    usual = sums(ballots.candidate_slot, own * before, len(ballots.slot_clip))
    columns["more_letters"] = np.arcsinh(own - usual[ballots.candidate_slot]) * tried
    return columns


def _phrases(ballots: Ballots, heard: list[Evidence | None]) -> tuple[Indices, Indices, Floats]:
    """The phrases' lengths, their candidates end to end, and their gains."""
    places = zip(
        ballots.candidate_slot.tolist(), ballots.spell(ballots.candidate_word), strict=True
    )
    candidate_at = {place: candidate for candidate, place in enumerate(places)}
    lengths, members, gains = [], [], []
    for one, first_slot in zip(heard, ballots.clip_slot.tolist(), strict=True):
        for start, words, gain in one.phrases if one else ():
            found = [candidate_at.get(at, -1) for at in enumerate(words, first_slot + start)]
            if -1 not in found:
                lengths.append(len(found))
                members += found
                gains.append(gain)
    return np.array(lengths, np.intp), np.array(members, np.intp), np.array(gains, float)


def _fit_columns(ballots: Ballots, heard: list[Evidence | None], chances: Floats) -> Columns:
    slots = [
        fits
        for one, count in zip(heard, ballots.slot_counts.tolist(), strict=True)
        for fits in (one.fits if one else [{}] * count)
    ]
    places = zip(
        ballots.candidate_slot.tolist(), ballots.spell(ballots.candidate_word), strict=True
    )
    per_frame, seconds = np.array([slots[slot].get(word, _UNPLACED) for slot, word in places]).T
    # A poor channel makes every word fit badly, so words are set against their clip's usual fit.
    clip, placed = ballots.candidate_clip, np.isfinite(per_frame)
    fit = np.clip(np.nan_to_num(per_frame), -10, 5)
    weights = chances * placed
    totals, counts = (sums(clip, one, len(ballots.clips)) for one in (weights * fit, weights))
    usual = (totals / np.maximum(counts, 0.1))[clip]
    return {
        "placed": placed,
        "usual_fit": usual,
        "fit": (fit - usual) * placed,
        "summed_fit": _squashed((fit - usual) * seconds * 100),
        "seconds": np.log(np.clip(seconds, 0.03, 2)),
    }


def _answer_fits(ballots: Ballots, heard: list[Evidence | None]) -> Floats:
    """Each answer's log-likelihood less its clip's best, for every ten words."""
    fits = []
    for clip, one in zip(ballots.clips, heard, strict=True):
        known = one.log_likelihoods if one else {}
        best = max(known.values(), default=0)
        tens = len(clip.words[0]) / 10 + 0.5
        fits += [(known.get(as_heard(words), -math.inf) - best) / tens for words in clip.words]
    return np.array(fits)


def _squashed(nats: Floats) -> Floats:
    """A difference of hundreds of nats says little more than one of fifty."""
    return np.arcsinh(np.clip(nats, -_FAR, _FAR) / 8)
