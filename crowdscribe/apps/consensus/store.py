"""Reading what fusion needs from the database, and writing back what it gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus.evidence import EvidenceInputs, evidence_inputs
from crowdscribe.apps.consensus.models import Consensus, ProjectHistory
from crowdscribe.apps.consensus.signals import consensus_saved
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.corpus.speech_models.choice import working_models
from crowdscribe.apps.hits.counted_answers import as_answers, counted
from crowdscribe.apps.hits.models import Hit
from crowdscribe.apps.jobs.run import Run
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion import consensus
from crowdscribe.fusion.workers.history import History

CORRECTED_COLUMNS = ["text", "readable", "confidence", "expected_wer", "gain"]
COLUMNS = [*CORRECTED_COLUMNS, "used"]


def answered_clips(project: Project) -> QuerySet[Clip]:
    """The clips whose HIT has had its first round of answers, or all that it will get."""
    hits = Hit.objects.filter(
        Q(answered__gte=F("batch__assignments_per_hit"))
        | Q(answered=F("wanted"))
        | Q(clip__consensus__isnull=False),
        batch__project=project,
        answered__gt=0,
    )
    return project.clips.filter(pk__in=hits.values("clip"))


@dataclass(frozen=True)
class Snapshot:
    """Some clips and their answers, as they were at one moment."""

    as_of: datetime
    clips: dict[str, Clip]
    answers: list[Answer]
    evidence_inputs: list[EvidenceInputs]

    @classmethod
    def of(cls, project: Project, chosen: QuerySet[Clip]) -> "Snapshot":
        as_of = timezone.now()
        clips = {clip.name: clip for clip in chosen}
        stored = as_answers(counted(project).filter(clip__in=chosen))
        answers = [answer for answer in stored if answer.clip in clips]
        sounds = {name: str(clip.audio) for name, clip in clips.items()}
        inputs = evidence_inputs(answers, sounds, working_models(project), project.language)
        return cls(as_of, clips, answers, inputs)


def stored_history(project: Project) -> History:
    version = ProjectHistory.objects.filter(project=project).values_list("pk", "as_of").first()
    return _parsed_history(*version) if version else History()


@lru_cache(maxsize=4)
def _parsed_history(pk: int, as_of: datetime) -> History:
    """It runs to megabytes, and every finished HIT needs it."""
    return History.from_json(ProjectHistory.objects.get(pk=pk).learned)


def save_consensus(
    run: Run, snapshot: Snapshot, method: str, fused: Mapping[str, consensus.Consensus]
) -> None:
    # Short transactions, so that transcribers' submits get their turn between them.
    for group in in_groups(list(fused)):
        clips = [snapshot.clips[name] for name in group]
        rows = [
            Consensus(
                clip=clip,
                method=method,
                detail=fused[clip.name].to_json(),
                as_of=snapshot.as_of,
                **{column: getattr(fused[clip.name], column) for column in COLUMNS},
            )
            for clip in clips
        ]
        with run.writing():
            locked = Clip.objects.filter(pk__in=[c.pk for c in clips]).select_for_update(
                no_key=True
            )
            deleted = {clip.pk for clip in clips}.difference(locked.values_list("pk", flat=True))
            # A slow refresh must not undo a consensus that has since had another answer.
            newer = Consensus.objects.filter(clip__in=clips, as_of__gt=snapshot.as_of)
            kept = {*newer.values_list("pk", flat=True), *deleted}
            _keep_corrections(rows)
            Consensus.objects.bulk_create(
                [row for row in rows if row.pk not in kept],
                update_conflicts=True,
                unique_fields=["clip"],
                update_fields=[*COLUMNS, "method", "detail", "as_of"],
            )
            for clip in clips:
                if clip.pk not in kept and clip.language != fused[clip.name].language:
                    Clip.objects.filter(pk=clip.pk).update(language=fused[clip.name].language)
            saved = {clip.pk: fused[clip.name] for clip in clips if clip.pk not in kept}
            consensus_saved.send(Consensus, by_clip=saved)


def _keep_corrections(rows: list[Consensus]) -> None:
    corrected = Consensus.objects.filter(corrected=True).defer("detail")
    corrections = corrected.in_bulk([row.pk for row in rows])
    for row in rows:
        if correction := corrections.get(row.pk):
            for column in CORRECTED_COLUMNS:
                setattr(row, column, getattr(correction, column))
