"""Reading what fusion needs from the database, and writing back what it gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus import likelihoods
from crowdscribe.apps.consensus.evidence import EvidenceInputs, by_clip, evidence_inputs
from crowdscribe.apps.consensus.models import Consensus, ProjectHistory
from crowdscribe.apps.consensus.signals import consensus_saved, transcripts_changed
from crowdscribe.apps.corpus.models import Clip, Draft
from crowdscribe.apps.corpus.speech_models.choice import working_models
from crowdscribe.apps.hits.counted_answers import as_answers, counted
from crowdscribe.apps.hits.models import Hit
from crowdscribe.apps.jobs.run import Run
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion import consensus
from crowdscribe.fusion.align.clips import AlignedClips, align_clips
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.rewording import reworded
from crowdscribe.fusion.workers.history import History
from crowdscribe.text.merging import merge

CLIPS_A_TRANSACTION = 100
CORRECTED_COLUMNS = ["text", "readable", "confidence", "expected_wer", "gain", "length", "doubtful"]
COLUMNS = [*CORRECTED_COLUMNS, "used", "checked", "draft_errors"]
_FIRST_ROUND_OVER = Q(answered__gt=0) & (
    Q(answered__gte=F("batch__assignments_per_hit"))
    | Q(answered=F("wanted"))
    | Q(clip__consensus__used__gt=0)
)


def answered_clips(project: Project) -> QuerySet[Clip]:
    """The clips whose HIT has had its first round of answers, or all that it will get."""
    hits = Hit.objects.filter(_FIRST_ROUND_OVER, batch__project=project)
    return project.clips.filter(pk__in=hits.values("clip"))


def clips_to_fuse(project: Project) -> QuerySet[Clip]:
    answered = Q(pk__in=answered_clips(project).values("pk"))
    return project.clips.filter(answered | Q(draft__isnull=False))


@dataclass(frozen=True)
class Snapshot:
    """Some clips, their answers and their drafts, as they were at one moment."""

    as_of: datetime
    clips: dict[str, Clip]
    answers: list[Answer]
    evidence_inputs: list[EvidenceInputs]
    drafts: dict[str, Drafted]
    lacking_likelihoods: list[int]  # the clips whose draft's model has yet to score their answers

    @classmethod
    def of(cls, project: Project, chosen: QuerySet[Clip]) -> "Snapshot":
        as_of = timezone.now()
        clips = {clip.name: clip for clip in chosen}
        answered = Hit.objects.filter(_FIRST_ROUND_OVER, clip__in=chosen).values("clip")
        stored = as_answers(counted(project).filter(clip__in=answered))
        answers = [answer for answer in stored if answer.clip in clips]
        sounds = {name: str(clip.audio) for name, clip in clips.items()}
        blind = [answer for answer in answers if not answer.review]
        inputs = evidence_inputs(blind, sounds, working_models(project), project.language)
        names, own = {clip.pk: name for name, clip in clips.items()}, by_clip(answers)
        drafts, lacking = {}, []
        for draft in Draft.objects.filter(clip__in=chosen).iterator():
            if name := names.get(draft.pk):
                scored = name in own and draft.likelihoods_key == likelihoods.key_of(own[name])
                known = draft.likelihoods if scored else {}
                drafts[name] = Drafted(draft.whole(), draft.language or None, known, draft.typical)
                if draft.scorer and name in own and not scored:
                    lacking.append(draft.pk)
        return cls(as_of, clips, answers, inputs, drafts, lacking)

    def aligned(self, language: str) -> AlignedClips:
        return align_clips(self.answers, language, self.drafts)


def columns_of(fused: consensus.Consensus) -> dict[str, Any]:
    copied = {column: getattr(fused, column) for column in COLUMNS if column != "length"}
    # A clip in which the machine made out nothing still weighs as much as it has missed.
    return copied | {"length": max(len(fused.words), round(fused.expected_errors))}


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
    for group in in_groups(list(fused), CLIPS_A_TRANSACTION):
        clips = [snapshot.clips[name] for name in group]
        rows = [
            Consensus(
                clip=clip,
                method=method,
                detail=fused[clip.name].to_json(),
                as_of=snapshot.as_of,
                **columns_of(fused[clip.name]),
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
            unanswered = [clip for clip in clips if not fused[clip.name].used]
            inherited = Consensus.objects.filter(clip__in=unanswered, inherited=True)
            kept.update(inherited.values_list("pk", flat=True))  # It outranks a draft alone.
            keep_corrections(rows)
            Consensus.objects.bulk_create(
                [row for row in rows if row.pk not in kept],
                update_conflicts=True,
                unique_fields=["clip"],
                update_fields=[*COLUMNS, "method", "detail", "as_of", "inherited"],
            )
            answered = [clip for clip in clips if clip.pk not in kept and fused[clip.name].used]
            for clip in answered:
                if clip.language != fused[clip.name].language:
                    Clip.objects.filter(pk=clip.pk).update(language=fused[clip.name].language)
            saved = {clip.pk: fused[clip.name] for clip in answered}
            consensus_saved.send(Consensus, by_clip=saved)
            transcripts_changed.send(Consensus, clip_ids=[clip.pk for clip in clips])


def keep_corrections(rows: list[Consensus]) -> None:
    """A correction stands whole. Of an edit, the words that it changed stand."""
    touched = Consensus.objects.filter(Q(corrected=True) | Q(edit__isnull=False)).defer("detail")
    stored = touched.in_bulk([row.pk for row in rows])
    for row in rows:
        if old := stored.get(row.pk):
            columns = vars(old)
            if old.edit:
                text = merge(old.edit["base"], old.edit["text"], row.readable).text
                columns = columns_of(reworded(row.whole(), text))
            for column in CORRECTED_COLUMNS:
                setattr(row, column, columns[column])
