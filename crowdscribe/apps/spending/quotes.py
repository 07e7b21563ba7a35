"""From a requester's terms to the clips that they buy, their cost, and their batches."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.db import transaction

from crowdscribe.apps.accounts.currencies import smallest_sum
from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.consensus.store import stored_history
from crowdscribe.apps.corpus.models import Clip, Recording
from crowdscribe.apps.hits.batches.lifecycle import checks_among, first_answers, launch, unlaunched
from crowdscribe.apps.hits.batches.scatter import people_needed
from crowdscribe.apps.hits.care import crowd_care
from crowdscribe.apps.hits.default_texts import INSTRUCTIONS, REVIEW_INSTRUCTIONS, for_project
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.spending.audits import Audit, latest_audit
from crowdscribe.apps.spending.parts import Part
from crowdscribe.apps.spending.sampling import sample_of
from crowdscribe.apps.spending.standings import audible, standings, tallies
from crowdscribe.errors import InputError
from crowdscribe.fusion.buying.curve import EFFORT, Curve, Price, Purchase, Reason, plan
from crowdscribe.fusion.reviewing.doubts import Kind

MILL = Decimal("0.001")


@dataclass(frozen=True)
class Terms:
    """`batch` is not saved. The clips whose drafts would not help go into a second, typed blind."""

    batch: Batch
    answers: float  # for each clip, on average
    blind_reward: Decimal
    blind_answers: float
    recordings: Sequence[Recording] = ()
    budget: Decimal | None = None
    target_wer: float | None = None  # a fraction
    trial_clips: int | None = None
    part: Part | None = None

    def reward(self, kind: Kind) -> Decimal:
        """The kinds that were not chosen are priced by their share of the work of typing."""
        if kind == self.batch.kind:
            return self.batch.reward
        return (self.blind_reward * Decimal(EFFORT[kind])).quantize(MILL)

    def price(self, kind: Kind) -> Price:
        usual = self.blind_answers if kind == Kind.BLIND else 1
        with_gold = float(self.reward(kind)) * 100 / (100 - self.batch.gold_rate)
        return Price(with_gold, self.answers if kind == self.batch.kind else usual)

    def cost_of(self, curve: Curve) -> Decimal:
        return Decimal(curve.cost).quantize(smallest_sum(self.batch.project.currency))


@dataclass(frozen=True)
class Order:
    batch: Batch  # not saved
    clip_ids: list[int]
    least_answers: int

    @property
    def most_answers(self) -> int:
        return self.batch.answer_budget + self.batch.check_budget


@dataclass(frozen=True)
class Quote:
    orders: list[Order]
    seconds: float
    left_out: Counter[Reason]
    wer_now: float | None  # None with no draft to go by
    wer_after: float | None
    misses_target: bool

    @property
    def clips(self) -> int:
        return sum(len(order.clip_ids) for order in self.orders)

    @property
    def least_answers(self) -> int:
        return sum(order.least_answers for order in self.orders)

    @property
    def most_answers(self) -> int:
        return sum(order.most_answers for order in self.orders)

    @property
    def least_cost(self) -> Decimal:
        return sum((order.least_answers * order.batch.reward for order in self.orders), Decimal(0))

    @property
    def most_cost(self) -> Decimal:
        return _most_cost(self.orders)

    @property
    def is_scattered(self) -> bool:
        """For anyone who may take it."""
        batch = self.orders[0].batch if self.orders else Batch(scatter=Batch.Scatter.OFF)
        if batch.audience == Batch.Audience.MEMBERS:
            return batch.scatter == Batch.Scatter.EVERYONE
        return batch.scatter != Batch.Scatter.OFF

    @cached_property
    def people_needed(self) -> int:
        """For the first answers. Where it is scattered, if each person does all that they may."""
        most = max((order.batch.most_per_hit for order in self.orders), default=0)
        if not self.is_scattered:
            return most
        answers = {pk: one.batch.assignments_per_hit for one in self.orders for pk in one.clip_ids}
        return max(people_needed(self.orders[0].batch.scatter_share, answers), most)

    @property
    def terms(self) -> str:
        """What the requester agrees to, so that a launch never costs other than it showed."""
        return " + ".join(
            f"{len(one.clip_ids)} {one.least_answers} {one.most_answers} {one.batch.reward:.3f}"
            for one in self.orders
        )

    @transaction.atomic
    def launch(self, by: User | None = None) -> list[Batch]:
        if not self.orders:
            raise InputError("There is no clip to launch.")
        return [launch(order.batch, order.clip_ids, by) for order in self.orders]


class Outlook:
    """What each kind of HIT is expected to mend, on these terms.

    With `roughly`, a large project is read in a sample, which gives curves and no quote.
    """

    def __init__(self, terms: Terms, *, roughly: bool = False) -> None:
        self.terms, self.project = terms, terms.batch.project
        self.clips = audible(self.project)
        if terms.recordings:
            self.clips = self.clips.filter(recording__in=terms.recordings)
        if terms.part:
            self.clips = terms.part.among(self.clips)
        self.trust = stored_history(self.project).trust
        self.sample = sample_of(self.project, self.clips) if roughly else {}
        if self.sample:
            self.clips = Clip.objects.filter(pk__in=self.sample)
        tallied = tallies(self.clips)
        self.standings = standings(self.clips, tallied, self.trust)
        for pk in self.standings.keys() & self.sample.keys():
            self.standings[pk] = self.standings[pk]._replace(weight=self.sample[pk])
        bare = (one for pk, one in self.standings.items() if not one.draft and pk not in tallied)
        self.undrafted = round(sum(one.weight for one in bare))
        self.has_drafts = any(one.draft for one in self.standings.values())
        self._care = crowd_care(self.project).expected
        self._curves: dict[Kind, Curve] = {}

    @cached_property
    def audit(self) -> Audit | None:
        return latest_audit(self.project)

    @property
    def basis(self) -> str:
        if self.audit and self.audit.estimate:
            return "audit"
        return "answers" if self.trust.words else "machine"

    def curve(self, kind: Kind) -> Curve:
        if kind not in self._curves:
            prices = {one: self.terms.price(one) for one in Kind}
            self._curves[kind] = plan(
                self.standings, self._for_sale(kind), kind, prices, self.trust.crowd_wer, self._care
            )
        return self._curves[kind]

    def _for_sale(self, kind: Kind) -> list[int]:
        clips, batch = unlaunched(self.project, kind), self.terms.batch
        if self.sample:
            clips = clips.filter(pk__in=self.sample)
        if batch.entry_test or batch.gold_rate:
            clips = clips.exclude(gold__gt="")
        if kind != Kind.BLIND:
            clips = clips.exclude(consensus__corrected=True)
        return [pk for pk in clips.values_list("pk", flat=True) if pk in self.standings]

    def quote(self) -> Quote:
        assert not self.sample
        terms, curve = self.terms, self.curve(Kind(self.terms.batch.kind))
        bought = list(curve.purchases)
        if terms.budget is not None or terms.target_wer is not None:
            budget = None if terms.budget is None else float(terms.budget)
            bought = curve.within(budget, terms.target_wer)
        elif terms.batch.kind == Kind.BLIND and not terms.trial_clips:
            bought.sort(key=lambda one: one.clip)  # All are bought, so they keep their order.
        bought = bought[: terms.trial_clips]
        # Hidden gold is rounded up to whole answers, which may pass the budget.
        while terms.budget is not None and _most_cost(self._orders(bought)) > terms.budget:
            bought.pop()
        chosen, after = {one.clip for one in bought}, curve.wer_after(bought)
        lengths = self.clips.values_list("pk", "start", "end")
        return Quote(
            self._orders(bought),
            seconds=sum(end - start for pk, start, end in lengths if pk in chosen),
            left_out=curve.left_out,
            wer_now=curve.wer_after() if self.has_drafts else None,
            wer_after=after if self.has_drafts else None,
            misses_target=terms.target_wer is not None and after > terms.target_wer,
        )

    def _orders(self, bought: list[Purchase]) -> list[Order]:
        by_kind = {kind: [one for one in bought if one.kind == kind] for kind in reversed(Kind)}
        return [self._order(kind, own) for kind, own in by_kind.items() if own]

    def _order(self, kind: Kind, bought: list[Purchase]) -> Order:
        batch = copy(self.terms.batch)
        if kind != batch.kind:
            batch.name, batch.kind = f"{batch.name[:85]}, typed blind", kind
            batch.reward = self.terms.blind_reward
            if batch.instructions.split() == for_project(REVIEW_INSTRUCTIONS, self.project).split():
                batch.instructions = for_project(INSTRUCTIONS, self.project)
            batch.assignments_per_hit = int(self.terms.blind_answers)
        batch.trust = list(self.trust)
        batch.purpose = Batch.Purpose.TRIAL if self.terms.trial_clips else Batch.Purpose.WORK
        batch.answer_budget = int(round(sum(one.answers for one in bought), 6))
        batch.check_budget = checks_among(batch.answer_budget, batch.gold_rate)
        held = (self.standings[one.clip].answers.get(kind, 0) for one in bought)
        least = sum(first_answers(batch, count) for count in held)
        return Order(batch, [one.clip for one in bought], least)


def _most_cost(orders: list[Order]) -> Decimal:
    return sum((order.most_answers * order.batch.reward for order in orders), Decimal(0))
