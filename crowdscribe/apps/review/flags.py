"""Reasons to look at an answer first. They inform a person, and never reject by themselves."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import F, Q

from crowdscribe.apps.common.prepared import Argument, Prepared
from crowdscribe.apps.consensus import models
from crowdscribe.apps.hits.care import care_of
from crowdscribe.apps.hits.counted_answers import BLIND
from crowdscribe.apps.hits.models import UNDECIDED, Assignment
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.reviewing.sheets import Sheet
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.tags import has_private_tag


class Flag(NamedTuple):
    label: str
    weight: float


FLAGS = {
    "gold": Flag("Far from the gold", 3),
    "careless": Flag("Misses planted errors", 3),
    "far": Flag("Far from the consensus", 2),
    "audio": Flag("Does not fit the audio", 2),
    "fast": Flag("Faster than the clip", 2),
    "unheard": Flag("Not listened to", 2),
    "tags": Flag("Only a tag", 2),
    "pasted": Flag("Pasted", 1),
}
FROM_FUSION = {"far", "audio"}
FAR_WER = 0.5
FAR_ERRORS = 3  # In a clip of two words, one slip is already half.
POOR_AUDIO_FIT = 0.15
LEAST_HEARD = 0.7

_FUSED_TEXT = Prepared(
    models.Consensus.objects.filter(
        Q(used__gt=0) | Q(corrected=True), clip=Argument("clip")
    ).values_list("text")
)


def labels(assignment: Assignment) -> list[str]:
    return [FLAGS[name].label for name in assignment.flags.split()]


def _distance(reference: str, text: str, sheet: Sheet | None, language: str) -> tuple[float, bool]:
    """The WER that is the person's doing, and whether it is far. A draft's errors are not."""
    own = compare_texts(reference, text, language)
    if sheet is None:
        return own.wer, own.wer >= FAR_WER and own.errors >= FAR_ERRORS
    added = max(own.errors - compare_texts(reference, sheet.draft_text, language).errors, 0)
    return added / max(own.words, 1), added >= FAR_ERRORS


def _mended_nothing(gold: str, text: str, sheet: Sheet | None, language: str) -> bool:
    """Of a whole draft with several errors."""
    if sheet is None or sheet.heard is not None:
        return False
    before, after = (compare_texts(gold, one, language).errors for one in (sheet.draft_text, text))
    return after >= before >= FAR_ERRORS


def _columns(found: set[str], wer: float) -> tuple[str, float]:
    """Coarse, so that a refresh of the whole project changes few rows."""
    suspicion = sum(FLAGS[name].weight for name in found) + round(min(wer, 1) * 5) / 5
    return " ".join(name for name in FLAGS if name in found), suspicion


def _conduct(assignment: Assignment, seconds_to_hear: float) -> set[str]:
    seconds, listened, text = assignment.work_seconds, assignment.listened, assignment.text
    signs = {
        "fast": seconds is not None and seconds < seconds_to_hear,
        "unheard": listened is not None and listened < LEAST_HEARD,
        "pasted": assignment.pasted,
        # It hides a short clip whole, and would then agree with everyone.
        "tags": has_private_tag(text) and not spoken_words(text, assignment.clip.language),
    }
    return {name for name, shown in signs.items() if shown}


def flag_at_once(assignment: Assignment) -> None:
    """What shows before fusion has seen the answer."""
    clip, sheet = assignment.clip, assignment.shown()
    to_hear = sheet.seconds_to_hear(clip.seconds) if sheet else clip.seconds
    found, wer = _conduct(assignment, to_hear), 0.0
    if sheet and _flag_care(assignment):
        found.add("careless")
    if assignment.purpose == Assignment.Purpose.WORK:
        fused = _FUSED_TEXT(clip=clip.pk)
        flag, reference = "far", fused[0][0] if fused else None
    else:
        flag, reference = "gold", clip.gold
    if reference is not None:
        compared = reference, assignment.text, sheet, clip.language
        wer, far = _distance(*compared)
        if far or (flag == "gold" and _mended_nothing(*compared)):
            found.add(flag)
    flags, suspicion = _columns(found, wer)
    if (flags, suspicion) != (assignment.flags, assignment.suspicion):
        Assignment.objects.filter(pk=assignment.pk).update(flags=flags, suspicion=suspicion)


def _flag_care(assignment: Assignment) -> bool:
    """Whether they are careless. If this answer changed that, their others are flagged anew."""
    lacking = care_of(assignment.transcriber).lacking
    if assignment.mended is None:
        return lacking
    others = assignment.transcriber.assignments.filter(status__in=UNDECIDED)
    flagged = Q(flags__contains="careless")
    stale = others.exclude(BLIND).exclude(pk=assignment.pk).filter(~flagged if lacking else flagged)
    change = FLAGS["careless"].weight * (1 if lacking else -1)
    # One that is being decided is passed over: waiting for it could deadlock.
    for pk, flags in stale.select_for_update(skip_locked=True).values_list("pk", "flags"):
        names, _ = _columns(set(flags.split()) ^ {"careless"}, 0)
        Assignment.objects.filter(pk=pk).update(flags=names, suspicion=F("suspicion") + change)
    return lacking


def flag_against_consensus(by_clip: Mapping[int, Consensus]) -> None:
    answers = Assignment.objects.filter(clip__in=by_clip, status__in=UNDECIDED, hit__isnull=False)
    rows = answers.values_list(
        "pk", "clip", "transcriber__name", "text", "flags", "suspicion", "work_seconds",
        "clip__start", "clip__end", "sheet",
    )  # fmt: skip
    changes = defaultdict(list)
    for pk, clip, worker, text, flags, suspicion, seconds, start, end, shown in rows:
        consensus = by_clip[clip]
        found = set(flags.split()) - FROM_FUSION
        sheet = Sheet.from_json(shown) if shown else None
        if not sheet and seconds is not None and seconds < end - start:
            found.add("fast")  # An imported answer has no flag yet.
        wer, far = _distance(consensus.text, text, sheet, consensus.language)
        if far:
            found.add("far")
        if not sheet and _misfits(consensus, worker):
            found.add("audio")
        if (columns := _columns(found, wer)) != (flags, suspicion):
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
