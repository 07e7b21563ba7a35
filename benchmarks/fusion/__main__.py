"""Our fusion methods beside crowd-kit's and SCTK's ROVER: as docs/measurements.md has them.

    python -m benchmarks.fusion CORPORA WORK [PART...]

WORK keeps the cross-validation's rankers, the audio's evidence and the peers' transcripts; whatever
is missing there is made first. The parts are accuracy, audio, budget and speed.
"""

import argparse
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.fusion.held_out import held_out_rankers
from benchmarks.fusion.plot import Curves, draw_curves
from benchmarks.fusion.speed import speed_rows
from benchmarks.fusion.training.evidence import Draw, measure_draws
from benchmarks.fusion.training.rankers import train_missing
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import verdicts
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.settings import METHODS, Settings
from crowdscribe.fusion.verdict import Verdict
from crowdscribe.fusion.workers.history import History
from testkit.calibration import calibration
from testkit.crowd_data import DEV_SPLITS, CrowdSet, read_set, sampled_answers
from testkit.fusion_peers import crowd_kit_rover, sctk_rover

SETS = (*DEV_SPLITS, "librispeech")
COUNTS = (7, 3)
BUDGETS = (2, 2.5, 3, 3.5, 4, 5, 7)
PLOT = Path(__file__).parents[2] / "docs" / "pictures" / "fusion-budget.svg"
PEERS: dict[str, Callable[[Sequence[Answer]], dict[str, str]]] = {
    "crowd-kit": crowd_kit_rover,
    "SCTK": sctk_rover,
}
CALIBRATION = ["Words' ECE", "Clips' ECE", "Right, of words near 0.9", "Errors in the last tenth"]


class Bench:
    """One set of real answers, and the rankers that may be judged on it."""

    def __init__(self, corpora: Path, work: Path, name: str) -> None:
        self.crowd: CrowdSet = read_set(corpora, name)
        self.work = work
        self.rankers = held_out_rankers(self.crowd, work)

    def wer(self, found: Iterable[Verdict]) -> float:
        return self.crowd.mean_wer({clip: text for one in found for clip, text in one.texts()})

    def peer_wer(self, peer: str, count: int) -> float:
        path = self.work / "peers" / f"{peer}-{self.crowd.name}-{count}.json"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(PEERS[peer](self.crowd.first(count))))
        return self.crowd.mean_wer(json.loads(path.read_text()))

    def ours(self, count: int) -> dict[str, list[Verdict]]:
        aligned = align_clips(self.crowd.first(count))
        history = learn_history(aligned)
        found = {
            f"`{method}`": verdicts(aligned, Settings(method), history, {}, self.rankers)
            for method in reversed(METHODS)
        }
        found["`best`, no history"] = verdicts(aligned, Settings(), History(), {}, self.rankers)
        wordless = replace(self.rankers, english=self.rankers.any_language)
        found["`best`, no lexicon"] = verdicts(aligned, Settings(), history, {}, wordless)
        return {name: list(each) for name, each in found.items()}

    def best_wer(self, answers: list[Answer], budget: float | None = None) -> float:
        return self.wer(
            Pipeline(answers, Settings(), budget=budget, rankers=self.rankers).verdicts()
        )


def accuracy(bench_of: Callable[[str], Bench]) -> None:
    wers: dict[str, list[float]] = {}
    calibrations = [["Set, answers", "Method", *CALIBRATION]]
    for bench, count in ((bench_of(name), count) for name in SETS for count in COUNTS):
        for peer in PEERS:
            wers.setdefault(peer, []).append(bench.peer_wer(peer, count))
        for name, found in bench.ours(count).items():
            wers.setdefault(name, []).append(bench.wer(found))
            figures = (f"{one:.3f}" for one in calibration(found, bench.crowd.gold))
            calibrations.append([f"{bench.crowd.name}, {count}", name, *figures])
    savings = map(_fewer, wers["`best`"], wers["crowd-kit"])
    print_table(
        [
            ["Method", *(f"{name}, {count}" for name in SETS for count in COUNTS)],
            *([name, *(f"{wer:.2f}" for wer in row)] for name, row in wers.items()),
            ["`best`: fewer errors than crowd-kit", *savings],
        ]
    )
    print_table(calibrations)


def audio(bench_of: Callable[[str], Bench]) -> None:
    bench = bench_of("librispeech")
    rows = [["Answers", "`weighted`", "with audio", "`best`", "with audio", "Fewer", *CALIBRATION]]
    measured = measure_draws(bench.crowd, bench.work)
    for draw in (Draw(7, 0), Draw(3, 0), Draw(3, 1), Draw(2, 2), Draw(3, 4, telephone=True)):
        aligned = align_clips(sampled_answers(bench.crowd.answers, draw.count, draw.seed))
        found = [
            list(verdicts(aligned, Settings(method), history, evidence, bench.rankers))
            for method in ("weighted", "best")
            for evidence in ({}, measured[draw])
            for history in [learn_history(aligned, evidence=evidence)]
        ]
        wers = list(map(bench.wer, found))
        row = [
            f"{'Any' if draw.seed else 'First'} {draw.count}{', telephone band' * draw.telephone}",
            *(f"{w:.2f}" for w in wers),
        ]
        figures = (f"{one:.3f}" for one in calibration(found[-1], bench.crowd.gold))
        rows.append([*row, _fewer(wers[3], wers[2]), *figures])
    print_table(rows)


def budget(bench_of: Callable[[str], Bench]) -> None:
    curves = {}
    for name in SETS:
        bench = bench_of(name)
        curves[name] = Curves(
            peer={count: bench.peer_wer("crowd-kit", count) for count in (2, 3, 5, 7)},
            even={count: bench.best_wer(bench.crowd.first(count)) for count in range(2, 8)},
            bought={each: bench.best_wer(bench.crowd.answers, each) for each in BUDGETS},
        )
    draw_curves(curves, PLOT)
    rows = [["Set", *(f"`--budget {each}`" for each in BUDGETS), "crowd-kit, 7"]]
    for name, curve in curves.items():
        rows.append([name, *(f"{wer:.2f}" for wer in [*curve.bought.values(), curve.peer[7]])])
    print_table(rows)


def speed(bench_of: Callable[[str], Bench]) -> None:
    print_table(speed_rows(bench_of("dev-other").crowd))


def _fewer(ours: float, theirs: float) -> str:
    return f"{1 - ours / theirs:.1%}"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("|", " | ".join(row), "|")
    print(flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, audio, budget, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    train_missing(arguments.corpora, arguments.work)
    bench_of = cache(lambda name: Bench(arguments.corpora, arguments.work, name))
    for part in arguments.parts:
        parts[part](bench_of)
