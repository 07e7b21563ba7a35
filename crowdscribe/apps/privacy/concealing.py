"""Bringing clips' columns into line with what is hidden. It is safe to repeat.

Whatever writes a clip's sound or text sets this off in the same transaction, so whatever reads
them need know nothing of privacy.
"""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import ROWS_PER_QUERY, in_groups
from crowdscribe.apps.consensus.signals import transcripts_changed
from crowdscribe.apps.consensus.tasks import fuse_drafts
from crowdscribe.apps.corpus.clip_audio import load_samples, original_sound
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.corpus.models import Draft as StoredDraft
from crowdscribe.apps.corpus.speech_models.choice import working_models
from crowdscribe.apps.corpus.speech_models.stored_files import load
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.privacy.clip_texts import ClipTexts
from crowdscribe.apps.privacy.hidden_clip import HiddenClip, stretches_near
from crowdscribe.apps.privacy.labels import hide_clip_name
from crowdscribe.apps.privacy.models import PrivacySettings, Stretch
from crowdscribe.apps.privacy.originals import TIMING, Cell
from crowdscribe.apps.privacy.rules import Rules, hides_anything
from crowdscribe.apps.privacy.signals import more_hidden
from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.redaction.tone import MARGIN
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.tags import has_gap, has_private_tag

CLIPS_AT_ONCE = 40


@transaction.atomic
def conceal(project: Project, clip_ids: Iterable[int], fresh: Cell | None = None) -> None:
    """`fresh` is a text that has just been written."""
    PrivacySettings.objects.get_or_create(project=project)
    for group in in_groups(sorted(clip_ids), CLIPS_AT_ONCE):
        searched = _locked(project, group)
        rules = Rules.of(project)  # Only now, since a new term waits for these locks.
        found = [
            one for texts in searched for one in HiddenClip(texts, rules, fresh).find_stretches()
        ]
        reached = {pk for one in found for pk in clips_under(one).values_list("pk", flat=True)}
        touched = [*searched, *_locked(project, sorted(reached.difference(group)))]
        _apply(rules, [HiddenClip(texts, rules, fresh) for texts in touched])
        waiting = [texts.clip.pk for texts in searched if _awaits_a_draft(texts, rules)]
        clips = Clip.objects.filter(pk__in=group)
        clips.filter(awaits_hiding=True).exclude(pk__in=waiting).update(awaits_hiding=False)
        clips.filter(awaits_hiding=False, pk__in=waiting).update(awaits_hiding=True)


def conceal_brought(project: Project, clip_ids: Sequence[int]) -> None:
    """After writing these clips' texts in bulk."""
    if hides_anything(project):
        conceal(project, clip_ids)
        return
    # Many are read in one pass. PostgreSQL has no statistics yet on an import's rows, and would
    # read the whole table for each group of them.
    few = len(clip_ids) <= ROWS_PER_QUERY
    lookup, ids = ("in", clip_ids) if few else ("range", (min(clip_ids), max(clip_ids)))
    tagged: set[int] = set()
    for rows, clip, column in (
        (Clip.objects.all(), "pk", "gold"),
        (StoredDraft.objects.all(), "clip__pk", "text"),
        (Assignment.objects.all(), "clip__pk", "text"),
    ):
        texts = rows.filter(**{f"{clip}__{lookup}": ids, f"{column}__regex": r"[\[{<【]"})
        tagged.update(pk for pk, text in texts.values_list(clip, column) if has_private_tag(text))
    tagged.intersection_update(clip_ids)
    if tagged:
        conceal(project, tagged)


def clips_under(stretch: Stretch) -> QuerySet[Clip]:
    if stretch.recording_id is None:
        return Clip.objects.filter(pk=stretch.clip_id or 0)
    times = Q(start__lt=stretch.end + MARGIN, end__gt=stretch.start - MARGIN)
    return Clip.objects.filter(times, recording=stretch.recording_id)


def _locked(project: Project, ids: Sequence[int]) -> list[ClipTexts]:
    clips = project.clips.filter(pk__in=ids).order_by("pk")
    list(clips.select_for_update(no_key=True).values("pk"))
    answers = Assignment.objects.filter(clip__in=ids).order_by("pk")
    # Someone who is submitting holds their answer and may want this clip, so it is left for later.
    own: dict[int, list[Assignment]] = {pk: [] for pk in ids}
    for answer in answers.select_for_update(skip_locked=True):
        own[answer.clip_id].append(answer)
    if sum(map(len, own.values())) < answers.count():
        conceal_again(clip_ids=list(ids)).enqueue(project)
    whole = clips.select_related("draft", "consensus", "recording").prefetch_related("originals")
    return [ClipTexts(clip, own[clip.pk]) for clip in whole]


def _apply(rules: Rules, clips: list[HiddenClip]) -> None:
    project, to_fuse, exported = rules.project, [], False
    for hidden in clips:
        texts = hidden.texts
        changed = hidden.apply()
        hide_clip_name(texts, rules)
        if changed:
            to_fuse.append(texts.clip.pk)
            exported |= bool(texts.consensus or texts.transcripts)
        if hidden.lacks_times and texts.clip.language in working_models(project):
            align(clip_id=texts.clip.pk).enqueue(project)
    if to_fuse:
        transcripts_changed.send(Clip, clip_ids=to_fuse)
    if exported:
        fuse_drafts(clip_ids=to_fuse).enqueue(project)
        more_hidden.send(Project, project=project)


def _awaits_a_draft(texts: ClipTexts, rules: Rules) -> bool:
    unread = texts.clip.audio and texts.draft is None and not texts.transcripts
    return bool(unread and rules.finder and rules.settings.wait_for_drafts)


@job_kind("privacy.conceal_again", Queue.SHORT)
def conceal_again(run: Run, clip_ids: list[int]) -> None:
    with run.writing():
        conceal(run.project, clip_ids)


@job_kind("privacy.align", Queue.BULK)
def align(run: Run, clip_id: int) -> None:
    """Time one of a clip's texts, so that less than all of the clip need be hidden."""
    project = run.project
    with run.writing():
        found = _locked(project, [clip_id])
    if not found or not (model := working_models(project).get(found[0].clip.language)):
        return
    texts, clip = found[0], found[0].clip
    # Whoever heard a tone did not type all that was said.
    stretches = list(stretches_near(clip))
    typed = [t.original for t in texts.transcripts if not any(map(t.heard_as_tone, stretches))]
    whole = [
        text for text in [*typed, texts.draft and texts.draft.text] if text and not has_gap(text)
    ]
    if not whole:
        return
    aligner = load(model).aligner(load_samples(original_sound(str(clip.audio))))
    alignment = aligner.align(spoken_words(whole[0], clip.language))
    words = (
        [DraftWord(one.word, one.start, one.end) for one in alignment.words] if alignment else []
    )
    with run.writing():
        for locked in _locked(project, [clip_id]):
            locked.originals.keep(Cell(TIMING, clip_id), Draft(tuple(words)).to_json(), "")
            conceal(project, [clip_id])
