"""Choosing weighted ROVER's α and β on the dev clips, one after the other as in the paper."""

from typing import Any

from crowdscribe.apps.experiments.plan import GRID, PAPER_METHOD
from crowdscribe.apps.experiments.results.figures import corpus_wer
from crowdscribe.apps.experiments.steps import text_jobs
from crowdscribe.apps.experiments.steps.training_text import Source
from crowdscribe.apps.experiments.steps.trials import Trials

BETA_WHILE_TUNING_ALPHA = 0.6


def tune(trials: Trials) -> dict[str, Any]:
    """The α and β to use, with the curves that chose them if the plan tunes."""
    usual = trials.dataset.fusion
    if trials.plan.tuning == "none":
        return {"alpha": usual.alpha, "beta": usual.beta}
    by_alpha = _wers(trials, [(alpha, BETA_WHILE_TUNING_ALPHA) for alpha in GRID], "alpha", "α")
    alpha = lowest(by_alpha, usual.alpha)
    by_beta = _wers(trials, [(alpha, beta) for beta in GRID], "beta", "β")
    return {
        "alpha": alpha,
        "beta": lowest(by_beta, usual.beta),
        "alpha_curve": list(zip(GRID, by_alpha, strict=True)),
        "beta_curve": list(zip(GRID, by_beta, strict=True)),
    }


def lowest(wers: list[float], usual: float) -> float:
    """The grid's best value. A tie is no reason to move far from the project's own."""
    return min(zip(wers, GRID, strict=True), key=lambda pair: (pair[0], abs(pair[1] - usual)))[1]


def _wers(
    trials: Trials, points: list[tuple[float, float]], stage: str, symbol: str
) -> list[float]:
    activity = f"Tuning {symbol}"
    if trials.plan.tuning == "gold":
        call = text_jobs.score_against_gold(**trials.inputs, points=points)
        return list(trials.gather([call], f"{stage} fuse", activity)[0])
    wanted = [(Source("weighted", alpha, beta), PAPER_METHOD) for alpha, beta in points]
    candidates = trials.train(wanted, f"{stage} ", activity)
    heard = trials.decode([(each, trials.dev) for each in candidates], f"{stage} decode", activity)
    return [corpus_wer(trials.dev, texts, trials.plan.language) for texts in heard]
