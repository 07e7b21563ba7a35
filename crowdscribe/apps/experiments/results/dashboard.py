"""What the dashboard says about a finished experiment."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from crowdscribe.apps.experiments.dataset import Sample, thaw
from crowdscribe.apps.experiments.lifecycle import reference_used, table
from crowdscribe.apps.experiments.models import Experiment, Result
from crowdscribe.apps.experiments.plan import AT_WORK, BASELINE, LANGUAGE_MODEL_ONLY
from crowdscribe.apps.experiments.splits import DEV, TEST
from crowdscribe.text.metrics.error_rates import Comparison
from crowdscribe.text.metrics.scoring import compare_texts

Table = tuple[list[str], Iterable[Sequence[Any]]]


class ClipDifference(NamedTuple):
    sample: Sample
    comparison: Comparison


def featured(results: list[Result]) -> Result:
    """The recommended system, or else the adapted one that came nearest on dev."""
    adapted = [result for result in results[1:] if result.system != AT_WORK]
    return min(adapted, key=lambda one: (not one.recommended, one.dev_wer, _as_trained(one)))


def _as_trained(result: Result) -> float:
    """The dev WER of a fine-tuned model, even if the base was kept in its place."""
    return float(result.figures.get("training", {}).get("dev_wer", result.dev_wer))


def training(experiment: Experiment, system: str | None) -> dict[str, Any] | None:
    """The curves of one system: by default the recommended one, or else the latest."""
    systems = {s.key: s for s in experiment.plan.systems if experiment.training.get(s.key)}
    if not systems:
        return None
    if system not in systems:
        done = experiment.findings and list(experiment.results.defer("hypotheses"))
        system = featured(done).system if done else list(systems)[-1]
    return {"systems": systems.values(), "shown": system, **experiment.training.get(system, {})}


def summary(experiment: Experiment, system: str | None) -> dict[str, Any]:
    results = list(experiment.results.defer("hypotheses").prefetch_related("speech_models"))
    by_system = {result.system: result for result in results}
    baseline, best = by_system[BASELINE], featured(results)
    shown = by_system.get(system or "", best)
    words_only = by_system.get(LANGUAGE_MODEL_ONLY)
    return {
        "results": results,
        "baseline": baseline,
        "best": best,
        "has_models": any(result.speech_models.all() for result in results),
        "at_work": by_system.get(AT_WORK),
        "dev_reference": reference_used(experiment, DEV),
        "gain": baseline.wer - best.wer,
        "relative_gain": 1 - best.wer / baseline.wer if baseline.wer else 0,
        "language_gain": baseline.wer - words_only.wer if words_only else None,
        "acoustic_gain": words_only.wer - best.wer if words_only else None,
        "reference": reference_used(experiment),
        "against_rover": any("rover" in result.figures["against"] for result in results),
        "wer_bars": [_bar(result, "wer") for result in results],
        "ser_bars": [_bar(result, "ser") for result in results],
        "shown": shown,
        "speakers": [
            (speaker, baseline.figures["speakers"][speaker], wer)
            for speaker, wer in sorted(shown.figures["speakers"].items())
        ],
    }


def _bar(result: Result, rate: str) -> tuple[str, float, float, float]:
    interval = result.figures[rate]
    return result.label, interval["estimate"], interval["low"], interval["high"]


def differences(result: Result) -> list[ClipDifference]:
    """The test clips, with the most errors first."""
    language = result.experiment.plan.language
    clips = [
        ClipDifference(s, compare_texts(s.reference, result.hypotheses[s.name], language))
        for s in thaw(result.experiment.data).part(TEST)
    ]
    return sorted(clips, key=lambda clip: (-clip.comparison.errors, clip.sample.name))


def _results(experiment: Experiment) -> Table:
    rows = table(experiment)
    return list(rows[0]), ([*row.values()] for row in rows)


def _speakers(experiment: Experiment) -> Table:
    return ["system", "speaker", "wer"], (
        (result.system, speaker, round(wer, 2))
        for result in experiment.results.all()
        for speaker, wer in sorted(result.figures["speakers"].items())
    )


def _confusions(experiment: Experiment) -> Table:
    return ["system", "said", "heard", "count"], (
        (result.system, *confusion)
        for result in experiment.results.all()
        for confusion in result.figures["confusions"]
    )


def _clips(experiment: Experiment) -> Table:
    def rows(result: Result) -> Iterator[tuple[Any, ...]]:
        for sample, counts in differences(result):
            heard = result.hypotheses[sample.name]
            yield result.system, sample.name, sample.reference, heard, counts.words, counts.errors

    header = ["system", "clip", "reference", "hypothesis", "words", "errors"]
    return header, (row for result in experiment.results.all() for row in rows(result))


def _split(experiment: Experiment) -> Table:
    samples = sorted(thaw(experiment.data).samples, key=lambda sample: sample.name)
    return ["clip", "part", "speaker", "seconds"], (
        (sample.name, sample.part, sample.speaker, round(sample.seconds, 2)) for sample in samples
    )


def _curves(experiment: Experiment) -> Table:
    findings = experiment.findings or {}
    curves = {
        "training_minutes": findings["curve"],
        "alpha": findings["tuning"].get("alpha_curve", []),
        "beta": findings["tuning"].get("beta_curve", []),
    }
    for system, own in sorted(experiment.training.items()):
        curves[f"{system}_steps"] = own.get("checks", [])
    return ["curve", "value", "wer"], (
        (name, round(value, 2), round(wer, 2))
        for name, points in curves.items()
        for value, wer in points
    )


TABLES = {
    "results": _results,
    "speakers": _speakers,
    "confusions": _confusions,
    "clips": _clips,
    "curves": _curves,
    "split": _split,
}
