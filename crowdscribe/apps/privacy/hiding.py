"""What a requester does: hides terms and stretches, and shows them again."""

import math
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.privacy.concealing import CLIPS_AT_ONCE, clips_under, conceal
from crowdscribe.apps.privacy.labels import (
    hide_project_name,
    hide_recording_name,
    hide_speaker_name,
)
from crowdscribe.apps.privacy.models import MAX_TERM, PrivacySettings, Stretch, Term
from crowdscribe.apps.privacy.notes import hide_in_glossary, hide_in_notes
from crowdscribe.apps.privacy.rules import Rules
from crowdscribe.apps.privacy.signals import more_hidden
from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.errors import InputError
from crowdscribe.redaction.tokens import tokens_of
from crowdscribe.redaction.tone import toned_parts, with_tone
from crowdscribe.text.plurals import quantity
from crowdscribe.text.tags import PRIVATE_TAGS, private_tag

MAX_TERMS = 5000
LONGEST_STRETCH = 600  # seconds. Its clips are toned while the requester waits.


def stretches_of(recording: Recording) -> QuerySet[Stretch]:
    return Stretch.objects.filter(recording=recording, shown=False).order_by("start", "pk")


def toned(samples: Samples, start: float, stretches: Iterable[Stretch]) -> Samples:
    """A part of a recording's own file, which begins `start` seconds into it."""
    times = [(one.start, one.end) for one in stretches]
    parts = toned_parts(times, start, len(samples) / SAMPLE_RATE)
    return with_tone(samples, parts) if parts else samples


@transaction.atomic
def hide_stretch(
    recording: Recording, start: float, end: float, tag: str, user: User | None
) -> Stretch:
    """Times are the recording's. It is hidden everywhere once this returns."""
    length = math.inf if recording.seconds is None else recording.seconds
    if not (0 <= start < end < math.inf and start < length):
        raise InputError("A stretch starts within its recording, and ends after it starts.")
    if (end := min(end, length)) - start > LONGEST_STRETCH:
        raise InputError(f"A stretch may last at most {LONGEST_STRETCH // 60} minutes.")
    project = recording.project
    place = {"recording": recording, "start": start, "end": end, "tag": _checked(tag)}
    if same := stretches_of(recording).filter(source=Stretch.Source.MARKED, **place).first():
        return same
    stretch = project.hidden_stretches.create(source=Stretch.Source.MARKED, **place)
    conceal(project, clips_under(stretch).values_list("pk", flat=True))
    audit.record(project, user, "hid a stretch", f"{recording}: {stretch}")
    return stretch


@transaction.atomic
def show_again(stretch: Stretch, user: User | None) -> None:
    """Its term stays hidden elsewhere."""
    if Stretch.objects.filter(pk=stretch.pk, shown=False).update(shown=True):
        conceal(stretch.project, clips_under(stretch).values_list("pk", flat=True))
        where = stretch.recording or stretch.clip
        audit.record(stretch.project, user, "showed a stretch again", f"{where}: {stretch}")


@transaction.atomic
def add_terms(project: Project, terms: Iterable[tuple[str, str]], user: User | None) -> list[Term]:
    """Each is a text and its tag. Returns them all, with any that the project had already."""
    wanted = {" ".join(text.split()): _checked(tag) for text, tag in terms}
    if not wanted:
        raise InputError("Give a name or a phrase to hide.")
    known = {term.text: term for term in project.hidden_terms.all()}
    if len(known.keys() | wanted) > MAX_TERMS:
        raise InputError(f"A project can hide at most {MAX_TERMS:,} names and phrases.")
    for text in wanted:
        if len(text) > MAX_TERM or "\0" in text:
            raise InputError(f"A name or phrase has at most {MAX_TERM} characters.")
        tokens = tokens_of(text, project.language)
        if sum(len(token.key) for token in tokens) < 1 or any(token.tag for token in tokens):
            raise InputError(f"“{text}” cannot be hidden: give words or digits, with no tag.")
    new = [Term(project=project, text=text, tag=wanted[text]) for text in wanted.keys() - known]
    if new:
        Term.objects.bulk_create(sorted(new, key=lambda term: term.text), ignore_conflicts=True)
        search_again(project)
        audit.record(project, user, "hid names", quantity(len(new), "term"))
    return [term for term in project.hidden_terms.order_by("pk") if term.text in wanted]


@transaction.atomic
def remove_term(term: Term, user: User | None) -> None:
    term.stretches.update(shown=True)
    term.delete()
    search_again(term.project, hides_more=False)
    audit.record(term.project, user, "showed a name again", term.tag)


@transaction.atomic
def save_settings(settings: PrivacySettings, user: User | None) -> None:
    was = PrivacySettings.of(settings.project)
    settings.pk = PrivacySettings.objects.get_or_create(project=settings.project)[0].pk
    settings.save(update_fields=["hide_file_names", "wait_for_drafts"])
    search_again(settings.project, hides_more=settings.hide_file_names > was.hide_file_names)
    audit.record(settings.project, user, "changed the privacy settings", "")


def search_again(project: Project, *, hides_more: bool = True) -> None:
    """Every clip is held back until the job has been through it."""
    PrivacySettings.objects.get_or_create(project=project)
    project.clips.update(awaits_hiding=True)
    rules = Rules.of(project)
    hide_project_name(rules)
    for recording in project.recordings.all():
        hide_recording_name(recording, rules)
    for speaker in project.speakers.all():
        hide_speaker_name(speaker, rules)
    hide_in_glossary(rules)
    job = search().enqueue(project)
    PrivacySettings.objects.filter(project=project).update(job=job)
    if hides_more:
        more_hidden.send(Project, project=project)


@job_kind("privacy.search", Queue.LONG)
def search(run: Run) -> None:
    project = run.project
    with run.writing():
        hide_in_notes(Rules.of(project))
    held = list(
        project.clips.filter(awaits_hiding=True).order_by("pk").values_list("pk", flat=True)
    )
    for done in range(0, len(held), CLIPS_AT_ONCE):
        run.report(done / len(held), "Searching the transcripts")
        with run.writing():
            conceal(project, held[done : done + CLIPS_AT_ONCE])


def _checked(tag: str) -> str:
    if known := private_tag(f"[{tag.strip('[]')}]"):
        return known
    raise InputError(f"A tag is one of {', '.join(PRIVATE_TAGS)}.")
