"""Reasons to look at an answer first. They inform a person, and never reject by themselves."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from crowdscribe.apps.consensus import models
from crowdscribe.apps.hits.batches.qualifications import compare_with
from crowdscribe.apps.hits.models import UNDECIDED, Assignment
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.text.metrics.error_rates import Comparison
from crowdscribe.text.metrics.scoring import compare_texts


class Flag(NamedTuple):
    label: str
    weight: float


FLAGS = {
    "gold": Flag("Far from the gold", 3),
    "far": Flag("Far from the consensus", 2),
    "audio": Flag("Does not fit the audio", 2),
    "fast": Flag("Faster than the clip", 2),
    "unheard": Flag("Not listened to", 2),
    "pasted": Flag("Pasted", 1),
}
FROM_FUSION = {"far", "audio"}
FAR_WER = 0.5
FAR_ERRORS = 3  # In a clip of two words, one slip is already half.
POOR_AUDIO_FIT = 0.15
LEAST_HEARD = 0.7


def labels(assignment: Assignment) -> list[str]:
    return [FLAGS[name].label for name in assignment.flags.split()]


def _is_far(comparison: Comparison) -> bool:
    return comparison.wer >= FAR_WER and comparison.errors >= FAR_ERRORS


def _columns(found: set[str], wer: float) -> tuple[str, float]:
    """Coarse, so that a refresh of the whole project changes few rows."""
    suspicion = sum(FLAGS[name].weight for name in found) + round(min(wer, 1) * 5) / 5
    return " ".join(name for name in FLAGS if name in found), suspicion


def _conduct(assignment: Assignment, clip_seconds: float) -> set[str]:
    seconds, listened = assignment.work_seconds, assignment.listened
    signs = {
        "fast": seconds is not None and seconds < clip_seconds,
        "unheard": listened is not None and listened < LEAST_HEARD,
        "pasted": assignment.pasted,
    }
    return {name for name, shown in signs.items() if shown}


def flag_at_once(assignment: Assignment) -> None:
    """What shows before fusion has seen the answer."""
    clip = assignment.clip
    found, wer = _conduct(assignment, clip.seconds), 0.0
    if assignment.purpose == Assignment.Purpose.WORK:
        fused = models.Consensus.objects.filter(clip=clip)
        flag, reference = "far", fused.values_list("text", flat=True).first()
    else:
        flag, reference = "gold", clip.gold
    if reference is not None:
        comparison = compare_with(reference, assignment)
        wer = comparison.wer
        if _is_far(comparison):
            found.add(flag)
    flags, suspicion = _columns(found, wer)
    if (flags, suspicion) != (assignment.flags, assignment.suspicion):
        Assignment.objects.filter(pk=assignment.pk).update(flags=flags, suspicion=suspicion)


def flag_against_consensus(by_clip: Mapping[int, Consensus]) -> None:
    answers = Assignment.objects.filter(clip__in=by_clip, status__in=UNDECIDED, hit__isnull=False)
    rows = answers.values_list(
        "pk", "clip", "transcriber__name", "text", "flags", "suspicion", "work_seconds",
        "clip__start", "clip__end",
    )  # fmt: skip
    changes = defaultdict(list)
    for pk, clip, worker, text, flags, suspicion, seconds, start, end in rows:
        consensus = by_clip[clip]
        found = set(flags.split()) - FROM_FUSION
        if seconds is not None and seconds < end - start:  # An imported answer has no flag yet.
            found.add("fast")
        comparison = compare_texts(consensus.text, text, consensus.language)
        if _is_far(comparison):
            found.add("far")
        if _misfits(consensus, worker):
            found.add("audio")
        if (columns := _columns(found, comparison.wer)) != (flags, suspicion):
            changes[columns].append(pk)
    for (flags, suspicion), pks in changes.items():
        Assignment.objects.filter(pk__in=pks).update(flags=flags, suspicion=suspicion)


def _misfits(consensus: Consensus, worker: str) -> bool:
    """Far worse than the clip's best-fitting text, or too long for the clip altogether."""
    fits = {
        name: scores.own.alignment
        for name, scores in zip(consensus.workers, consensus.scores, strict=True)
    }
    if worker not in fits or all(fit is None for fit in fits.values()):
        return False
    return (fits[worker] or 0) < POOR_AUDIO_FIT
