"""WER against cost for the three kinds of HIT, beside what the launch page foretells.

    python -m benchmarks.fusion.drafts.spending CORPORA WORK [--fit]

The drafts and the blind answers are real. The people who correct drafts and settle doubts are
simulated. `--fit` measures the curve's constants, on the speakers that the report leaves out.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import add
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from benchmarks.fusion.drafts.material import HELD_OUT_SPEAKERS
from benchmarks.fusion.drafts.projects import Project, projects
from crowdscribe import score
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.buying import curve
from crowdscribe.fusion.buying.curve import EFFORT, Curve, Price, Purchase, Standing, plan
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.fusion.reviewing.care import Care
from crowdscribe.fusion.reviewing.doubts import Doubted, Kind
from crowdscribe.fusion.reviewing.planting import vocabulary_of
from crowdscribe.fusion.reviewing.sheets import make_sheet
from crowdscribe.fusion.reviewing.simulation import CAREFUL, CARELESS, Reviewer, simulated_reply

MACHINES = ["parakeet-clean", "tiny-clean", "parakeet-murmur", "parakeet-babble"]
CENTS = 5  # for an answer typed blind
PRICES = {kind: Price(CENTS * EFFORT[kind], 3 if kind == Kind.BLIND else 1) for kind in Kind}
BUDGETS = (1, 3, None)  # cents a clip
REVIEWS = (Kind.CORRECT, Kind.SETTLE)
SEEDS = range(3)


class Crowd(NamedTuple):
    people: tuple[Reviewer, ...]
    real_ears: bool = False  # what they hear is a real blind answer, with its mistakes


USUAL = Crowd((CAREFUL,) * 4 + (CARELESS,))
CROWDS = {
    "careful": Crowd((CAREFUL,) * 5),
    "1 in 5 careless": USUAL,
    "all careless": Crowd((CARELESS,) * 5),
    "real ears": Crowd((CAREFUL,) * 5, real_ears=True),
}


class Market:
    def __init__(self, project: Project) -> None:
        self.project, self.names = project, sorted(project.drafts)
        self.vocabulary = vocabulary_of(one.draft for one in project.drafts.values())
        self.typed: defaultdict[str, list[Answer]] = defaultdict(list)
        for answer in project.answers:
            self.typed[answer.clip].append(answer)
        alone = self._fused([])
        self.doubted = [Doubted(project.drafts[name].draft, Trust()) for name in self.names]
        self.standings = {
            at: Standing(
                max(len(alone[name].words), alone[name].expected_errors),
                alone[name].expected_errors,
                self.doubted[at].prospect(),
                alone[name].draft_errors or 0,
            )
            for at, name in enumerate(self.names)
        }

    def curve(self, kind: Kind, care: float = Care().expected) -> Curve:
        everything = list(self.standings)
        return plan(self.standings, everything, kind, PRICES, Trust().crowd_wer, care)

    def wer(self, bought: Iterable[Purchase], crowd: Crowd) -> float:
        bought = list(bought)
        runs = (self._fused(self._answers(bought, crowd, Random(seed))[0]) for seed in SEEDS)
        texts = ({clip: one.text for clip, one in fused.items()} for fused in runs)
        return fmean(score(self.project.gold, own).wer for own in texts)

    def records(self, bought: list[Purchase], crowd: Crowd) -> list[Care]:
        return [one for seed in SEEDS for one in self._answers(bought, crowd, Random(seed))[1]]

    def _answers(
        self, bought: list[Purchase], crowd: Crowd, random: Random
    ) -> tuple[list[Answer], list[Care]]:
        answers, reviews, records = [], [], [Care()] * len(crowd.people)
        for purchase in bought:
            name, doubted = self.names[purchase.clip], self.doubted[purchase.clip]
            if purchase.kind == Kind.BLIND:
                answers += random.sample(self.typed[name], int(purchase.answers))
                continue
            who = random.randrange(len(records))
            care = records[who]
            vocabulary = self.vocabulary if random.random() < care.planting_rate else None
            sheet = make_sheet(purchase.kind, doubted, vocabulary, "en", random)
            said = self.project.gold[name]
            if crowd.real_ears:
                said = random.choice(self.typed[name]).text
            reading = sheet.read(simulated_reply(sheet, said, crowd.people[who], random) or "-")
            _, mended, *sums = reading
            records[who] = Care(*map(add, care, (mended is not None, bool(mended), *sums)))
            reviews.append((name, who, reading.text, sheet.heard))
        for name, who, text, heard in reviews:
            answers.append(Answer(name, f"person-{who}", text, review=records[who].review(heard)))
        return answers, records

    def _fused(self, answers: list[Answer]) -> dict[str, Consensus]:
        aligned = align_clips(answers, "en", self.project.drafts)
        return fuse_clips(aligned, history=learn_history(aligned))


def reviewed(market: Market, kind: Kind) -> list[Purchase]:
    return [one for one in market.curve(kind).purchases if one.kind == kind]


def against_cost(market: Market) -> Iterator[list[object]]:
    for kind in Kind:
        own, cells = market.curve(kind), []
        for cents in BUDGETS:
            bought = own.within(cents * len(market.names), None) if cents else own.purchases
            cells.append(f"{market.wer(bought, USUAL):.1f} ({100 * own.wer_after(bought):.1f})")
        alone = f"{market.wer([], USUAL):.1f} ({100 * own.wer_after():.1f})"
        yield [kind, alone, *cells, f"{own.cost / len(market.names):.1f}"]


def by_crowd(market: Market) -> Iterator[list[object]]:
    """Only the clips whose drafts are shown are bought."""
    for kind in REVIEWS:
        bought = reviewed(market, kind)
        yield [kind, len(bought), *(f"{market.wer(bought, one):.1f}" for one in CROWDS.values())]


def report(markets: list[Market]) -> None:
    print("WER in percent, with what was foretold in brackets. Reviewers are simulated.")
    budgets = [f"{cents} cents a clip" if cents else "every clip" for cents in BUDGETS]
    for header, rows in [
        (["draft alone", *budgets, "cents a clip for all"], against_cost),
        (["reviewed", *CROWDS], by_crowd),
    ]:
        print("drafts", "clips", "kind", *header, sep="\t")
        for market in markets:
            for row in rows(market):
                print(market.project.name, len(market.names), *row, sep="\t", flush=True)
    for kind in REVIEWS:
        for name in ("careful", "all careless"):
            found = [
                care
                for market in markets
                for care in market.records(reviewed(market, kind), CROWDS[name])
            ]
            print(
                f"{kind}, {name}: {sum(care.lacking for care in found)} of {len(found)} flagged, "
                f"after {fmean(care.met for care in found):.1f} planted errors each"
            )


def fit(markets: list[Market]) -> None:
    """The gain is in proportion to the constant, so a ratio of sums finds it."""
    for kind in REVIEWS:
        found = foretold = 0.0
        for market in markets:
            bought, own = reviewed(market, kind), market.curve(kind)
            found += market.wer([], USUAL) - market.wer(bought, USUAL)
            foretold += 100 * (own.wer_after() - own.wer_after(bought))
        records = [care for one in markets for care in one.records(reviewed(one, kind), USUAL)]
        care = Care(*map(sum, zip(*records, strict=True))).expected
        scale = found / foretold * Care().expected / care
        print(f"{kind}: {curve.MENDED[kind] * scale:.2f}, at a care of {care:.2f}")


if __name__ == "__main__":
    fitting = "--fit" in sys.argv
    everything = projects(Path(sys.argv[1]), Path(sys.argv[2]))
    chosen = [everything[name].of_speakers(HELD_OUT_SPEAKERS, not fitting) for name in MACHINES]
    (fit if fitting else report)(list(map(Market, chosen)))
