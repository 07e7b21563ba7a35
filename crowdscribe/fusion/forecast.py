"""From the slots' chances to each clip's expected errors, and what one more answer would gain."""

from typing import NamedTuple

import numpy as np

from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices
from crowdscribe.fusion.buying.blind_gains import BlindGains
from crowdscribe.fusion.buying.budget import FALL
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.text.tags import GAP

# Words that nobody typed have no slot. For a single answer they add this share to the slots'
# errors and this many words, and they dwindle as a power of the answers. Fitted on the dev splits.
_UNSEEN_SHARE = 0.35
_UNSEEN_WORDS = 0.15
_UNSEEN_FALL = 2.5
# One answer seldom outvotes a draft, but it shows where a second would.
_ANSWERS_AHEAD, _FIRST_LOOK = 3, 2.5


class Forecast(NamedTuple):
    errors: Floats  # in words
    wers: Floats  # fractions, at most 1
    gains: Floats  # in WER
    worth: Floats  # of one more answer, in words mended


def forecast(ballots: Ballots, winners: Indices, chances: Floats) -> Forecast:
    errors, words = _errors_and_words(ballots, winners, chances)
    unseen = ballots.answer_counts**-_UNSEEN_FALL
    errors = errors * (1 + _UNSEEN_SHARE * unseen) + _UNSEEN_WORDS * unseen
    wers = np.minimum(1, errors / np.maximum(words, 1))
    gains = wers * (1 - (1 + 1 / ballots.answer_counts) ** -FALL)
    return Forecast(errors.round(4), wers, gains.round(6), gains * np.maximum(words, 1))


def drafted_forecast(
    ballots: Ballots, winners: Indices, chances: Floats, unseen: Floats, trust: Trust
) -> Forecast:
    """`unseen` has the words that each clip is expected to lack a slot for."""
    errors, words = _errors_and_words(ballots, winners, chances)
    errors, words = errors + unseen, np.maximum(words + unseen, 1)
    blind = [clip.blind for clip in ballots.clips]
    rates = trust.machine_wer, trust.crowd_wer
    more = np.arange(1, _ANSWERS_AHEAD + 1)[:, None]
    each = (errors - BlindGains().errors_after(errors, words, blind, more, *rates)) / more
    worth = each.max(axis=0) * np.where(blind, 1, _FIRST_LOOK)
    wers = np.minimum(1, errors / words)
    return Forecast(errors.round(4), wers, np.minimum(wers, each[0] / words).round(6), worth)


def _errors_and_words(ballots: Ballots, winners: Indices, chances: Floats) -> tuple[Floats, Floats]:
    words = ballots.candidate_word[winners]
    gaps = np.array([word == GAP for word in ballots.vocabulary])[words]
    # A gap is at least one word that the text lacks, however many agree on it.
    errors = ballots.per_clip(np.where(gaps, 1, 1 - chances[winners]))
    return errors, ballots.per_clip(gaps | (words > 0) & ~ballots.is_tag[winners])
