"""What the last ranker is told: the chances from the text, and how each candidate sounds."""

import math
from collections.abc import Mapping

import numpy as np

from crowdscribe.fusion.ballots import Ballots, Columns, Flags, Floats, sums
from crowdscribe.fusion.evidence import Evidence, Fit, current
from crowdscribe.fusion.ranker import Inputs

_UNMEASURED = Fit(None, None, None, None)
_FROM_THE_TEXT = ("empty", "letters", "per_answer", "share", "first_slot", "last_slot")
_FAR_BELOW = -300.0  # nats; stands for what could not be aligned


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
    slot, clip = ballots.candidate_slot, ballots.candidate_clip
    gain, phrase_gain, per_frame, seconds = _fits(ballots, heard).T
    none_of_them = np.maximum(1 - sums(slot, chances, len(ballots.slot_clip)), 1e-6)[slot]
    candidates: Columns = {name: text.candidates[name] for name in _FROM_THE_TEXT}
    candidates |= {
        "chance": chances,
        "log_chance": np.log(chances + 1e-4),
        "log_none": np.log(none_of_them),
    }
    for name, gains in (("gain", gain), ("phrase_gain", phrase_gain)):
        known = np.nan_to_num(gains, nan=_FAR_BELOW)
        expected = sums(slot, chances * _squashed(known), len(ballots.slot_clip))[slot]
        candidates |= {
            f"no_{name}": np.isnan(gains),
            f"{name}_below_best": _squashed(ballots.below_best(known)),
            f"{name}_over_expected": _squashed(known) - expected,
        }

    # A poor channel makes every word fit badly, so words are set against their clip's usual fit.
    placed: Flags = np.isfinite(per_frame)
    fit = np.clip(np.nan_to_num(per_frame), -10, 5)
    weights = chances * placed
    totals, counts = (sums(clip, one, len(ballots.clips)) for one in (weights * fit, weights))
    usual = (totals / np.maximum(counts, 0.1))[clip]
    seconds = np.nan_to_num(seconds)
    candidates |= {
        "placed": placed,
        "usual_fit": usual,
        "fit": (fit - usual) * placed,
        "summed_fit": _squashed((fit - usual) * seconds * 100),
        "seconds": np.log(np.clip(seconds, 0.03, 2)),
    }
    answers = {"fit_below_best": _squashed(_answer_fits(ballots, heard))}
    votes = {"empty": text.votes["empty"]}
    priors = np.log(np.maximum(chances, 1e-9) / none_of_them)
    return Inputs(answers, votes, candidates, np.zeros_like(slot), priors)


def _fits(ballots: Ballots, heard: list[Evidence | None]) -> Floats:
    """A row of `Fit` for each candidate, with NaN for None."""
    slots = [
        fits
        for one, count in zip(heard, ballots.slot_counts.tolist(), strict=True)
        for fits in (one.fits if one else [{}] * count)
    ]
    words = ballots.spell(ballots.candidate_word)
    places = zip(ballots.candidate_slot.tolist(), words, strict=True)
    return np.array([slots[slot].get(word, _UNMEASURED) for slot, word in places], float)


def _answer_fits(ballots: Ballots, heard: list[Evidence | None]) -> Floats:
    """Each answer's log-likelihood less its clip's best, for every ten words."""
    fits = []
    for clip, one in zip(ballots.clips, heard, strict=True):
        known = one.log_likelihoods if one else {}
        best = max(known.values(), default=0)
        tens = len(clip.words[0]) / 10 + 0.5
        fits += [(known.get(" ".join(words), -math.inf) - best) / tens for words in clip.words]
    return np.maximum(fits, _FAR_BELOW)


def _squashed(nats: Floats) -> Floats:
    """A difference of hundreds of nats says little more than one of fifty."""
    return np.arcsinh(np.clip(nats, _FAR_BELOW, -_FAR_BELOW) / 8)
