"""The figures of one system on the test clips. Rates are in percent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from crowdscribe.apps.experiments.dataset import Sample
from crowdscribe.text.metrics.error_rates import Comparison
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.metrics.significance import Interval, paired_test, rate_interval

CONFUSIONS_KEPT = 15


def comparisons(
    samples: Sequence[Sample], heard: Mapping[str, str], language: str
) -> list[Comparison]:
    return [compare_texts(sample.reference, heard[sample.name], language) for sample in samples]


def _wer(clips: Sequence[Comparison]) -> float:
    return 100 * sum(clip.errors for clip in clips) / max(sum(clip.words for clip in clips), 1)


def corpus_wer(samples: Sequence[Sample], heard: Mapping[str, str], language: str) -> float:
    return _wer(comparisons(samples, heard, language))


def _in_percent(interval: Interval) -> dict[str, float]:
    return {
        "estimate": 100 * interval.estimate,
        "low": 100 * interval.low,
        "high": 100 * interval.high,
    }


def describe(
    samples: Sequence[Sample],
    clips: Sequence[Comparison],
    rivals: Mapping[str, Sequence[Comparison]],
    seed: int,
) -> dict[str, Any]:
    errors, words = [clip.errors for clip in clips], [clip.words for clip in clips]
    tests = {
        name: paired_test(errors, [clip.errors for clip in theirs], words, seed)
        for name, theirs in rivals.items()
    }
    by_speaker: dict[str, list[Comparison]] = {}
    for sample, clip in zip(samples, clips, strict=True):
        by_speaker.setdefault(sample.speaker, []).append(clip)
    confusions = Counter(pair for clip in clips for pair in clip.pairs if pair[0] != pair[1])
    return {
        "wer": _in_percent(rate_interval(errors, words, seed)),
        "ser": _in_percent(rate_interval([min(e, 1) for e in errors], [1] * len(errors), seed)),
        "against": {
            name: {**_in_percent(test.difference), "p": test.p_value}
            for name, test in tests.items()
        },
        "speakers": {speaker: _wer(own) for speaker, own in by_speaker.items()},
        "confusions": [[*pair, count] for pair, count in confusions.most_common(CONFUSIONS_KEPT)],
    }
