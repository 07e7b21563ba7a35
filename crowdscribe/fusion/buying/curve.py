"""Expected WER against cost: which clips to put before people first, and what that should mend."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from crowdscribe.fusion.buying.blind_gains import BlindGains
from crowdscribe.fusion.reviewing.doubts import POOREST_WER, Kind, Prospect

# Of the errors that they are asked about, the share that a wholly careful person's answer takes out
# of the transcript. From simulated people: `python -m benchmarks.fusion.drafts.spending --fit`.
MENDED = {Kind.CORRECT: 0.78, Kind.SETTLE: 0.72}
# An answer's work beside that of typing blind. These are assumptions, and only suggest prices.
EFFORT = {Kind.BLIND: 1, Kind.CORRECT: 0.6, Kind.SETTLE: 0.3}
_LEAST_GAIN = 0.01  # errors, for one answer: below that, the money is saved
_LEAST_HELP = 0.005  # of the WER
_POINTS = 40


class Standing(NamedTuple):
    """A clip as it is now."""

    words: float
    errors: float  # expected, in its transcript; with no transcript, all its words
    draft: Prospect | None = None
    draft_errors: float = 0  # by all that is known, which may be more than the draft itself says
    answers: Mapping[Kind, int] = {}  # given, or on their way
    weight: float = 1  # how many clips it stands for, in a sample

    @property
    def shows_draft(self) -> bool:
        helps = self.draft is not None and self.draft.helps
        return helps and self.draft_errors <= POOREST_WER * max(self.words, 1)


class Price(NamedTuple):
    reward: float  # for one answer
    answers: float  # that a clip is to have, on average


class Purchase(NamedTuple):
    clip: int
    kind: Kind
    answers: float
    cost: float
    gain: float  # errors mended


class Reason(StrEnum):
    """Why a clip is not for sale."""

    ANSWERED = "answered"
    NO_DOUBT = "no_doubt"
    NO_CONFIDENCES = "no_confidences"


@dataclass(frozen=True)
class Curve:
    errors: float
    words: float
    purchases: list[Purchase]  # the most errors mended for the money first
    left_out: Counter[Reason]

    def wer_after(self, bought: Iterable[Purchase] = ()) -> float:
        return max(self.errors - sum(one.gain for one in bought), 0) / max(self.words, 1)

    @property
    def cost(self) -> float:
        return sum(one.cost for one in self.purchases)

    @property
    def helps(self) -> bool:
        return self.wer_after() - self.wer_after(self.purchases) >= _LEAST_HELP

    def points(self) -> list[tuple[float, float]]:
        """Cost and WER, from nothing to every clip."""
        costs = list(accumulate((one.cost for one in self.purchases), initial=0.0))
        gains = list(accumulate((one.gain for one in self.purchases), initial=0.0))
        steps = sorted({round(len(self.purchases) * at / _POINTS) for at in range(_POINTS + 1)})
        return [(costs[at], max(self.errors - gains[at], 0) / max(self.words, 1)) for at in steps]

    def within(self, budget: float | None, target_wer: float | None) -> list[Purchase]:
        """The best purchases, until the budget is spent or the target is met."""
        bought, cost, errors = [], 0.0, self.errors
        for one in self.purchases:
            if target_wer is not None and errors <= target_wer * self.words:
                break
            affordable = budget is None or cost + one.cost <= budget + 1e-9
            if affordable and one.gain >= _LEAST_GAIN * one.answers:
                bought.append(one)
                cost, errors = cost + one.cost, errors - one.gain
        return bought


def plan(
    clips: Mapping[int, Standing],
    for_sale: Sequence[int],
    kind: Kind,
    prices: Mapping[Kind, Price],
    crowd_wer: float,
    care: float,
) -> Curve:
    """The WER is that of all the `clips`. One whose draft would not help is typed blind."""
    purchases, blind = [], []
    left_out: Counter[Reason] = Counter()
    for key in for_sale:
        clip = clips[key]
        own = kind if clip.shows_draft else Kind.BLIND
        lacking = prices[own].answers - clip.answers.get(own, 0)
        more = max(lacking, 1)
        if lacking <= 0:
            left_out[Reason.ANSWERED] += 1
        elif own == Kind.BLIND:
            blind.append((key, more))
        elif (share := _share_asked(clip, own)) > 0:
            gain = clip.errors * share * (1 - (1 - MENDED[own] * care) ** more)
            cost = more * prices[own].reward
            purchases.append(Purchase(key, own, more, clip.weight * cost, clip.weight * gain))
        else:
            left_out[_why_no_doubt(clip)] += 1
    purchases += _typed_blind(clips, blind, prices[Kind.BLIND].reward, crowd_wer)
    purchases.sort(key=lambda one: -one.gain / max(one.cost, 1e-9))
    errors = sum(clip.weight * clip.errors for clip in clips.values())
    words = sum(clip.weight * clip.words for clip in clips.values())
    return Curve(errors, words, purchases, left_out)


def _share_asked(clip: Standing, kind: Kind) -> float:
    assert clip.draft
    return 1 if kind == Kind.CORRECT else clip.draft.share_settled


def _why_no_doubt(clip: Standing) -> Reason:
    assert clip.draft
    return Reason.NO_DOUBT if clip.draft.has_confidences else Reason.NO_CONFIDENCES


def _typed_blind(
    clips: Mapping[int, Standing], wanted: list[tuple[int, float]], reward: float, crowd_wer: float
) -> list[Purchase]:
    own = [clips[key] for key, _ in wanted]
    drafted = [clip for clip in clips.values() if clip.draft]
    errors = sum(clip.weight * clip.draft_errors for clip in drafted)
    machine_wer = errors / max(sum(clip.weight * clip.words for clip in drafted), 1)
    after = BlindGains().errors_after(
        [clip.errors for clip in own],
        [clip.words for clip in own],
        [clip.answers.get(Kind.BLIND, 0) for clip in own],
        [more for _, more in wanted],
        [machine_wer if clip.draft else 1 for clip in own],
        crowd_wer,
    )
    purchases = []
    for (key, more), clip, left in zip(wanted, own, after.tolist(), strict=True):
        cost, gain = clip.weight * more * reward, clip.weight * (clip.errors - left)
        purchases.append(Purchase(key, Kind.BLIND, more, cost, gain))
    return purchases
