"""Who may work on a batch."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from crowdscribe.accounts.languages import language_name
from crowdscribe.accounts.models import Project
from crowdscribe.corpus.models import Clip
from crowdscribe.hits.models import COUNTED, Assignment, Batch, Hit, Transcriber, WorkSettings
from crowdscribe.text.error_rates import Comparison, compare, error_rate
from crowdscribe.text.normalise import spoken_words

# Everyone is credited with this many good answers: at 95%, a newcomer outlasts two rejections.
HEAD_START = 40


def standing(transcriber: Transcriber) -> float:
    """The approval rate that a batch's minimum is held against. Unreviewed answers are good."""
    if not transcriber.rejections:
        return 1
    good = HEAD_START + transcriber.assignments.filter(status__in=COUNTED).count()
    return good / (good + transcriber.rejections)


def obstacle(transcriber: Transcriber, batch: Batch) -> str | None:
    """Why this person may not work on the batch, in words meant for them."""
    if transcriber.blocked:
        return _("The requester has ended your work in this project.")
    if batch.native_language not in ("", transcriber.native_language):
        language = _(language_name(batch.native_language))
        return _("This work is for native speakers of %(language)s.") % {"language": language}
    if batch.entry_test and transcriber.passed_entry_test is False:
        return _("Your entry test had too many errors for this work.")
    needs_test = batch.entry_test and transcriber.passed_entry_test is None
    if needs_test and not entry_answers(transcriber).exists() and not next_entry_clip(transcriber):
        return _("This work has an entry test, which is not ready.")
    if round(100 * standing(transcriber), 9) < batch.min_approval_rate:
        return _("Too many of your answers were rejected for this work.")
    return None


def gold_clips(project: Project) -> QuerySet[Clip]:
    """Those fit for testing people. One that a HIT still wants would cost it a transcriber."""
    wanted = Exists(Hit.objects.filter(clip=OuterRef("pk"), places__gt=0))
    return (
        project.clips.filter(~wanted, gold__gt="", withdrawn=False).exclude(audio="").order_by("pk")
    )


def entry_clip_ids(project: Project) -> list[int]:
    return list(
        gold_clips(project).values_list("pk", flat=True)[: WorkSettings.of(project).entry_clips]
    )


def entry_answers(transcriber: Transcriber) -> QuerySet[Assignment]:
    return transcriber.assignments.filter(status=Assignment.Status.TESTED)


def next_entry_clip(transcriber: Transcriber) -> int | None:
    """None once they have answered as many as the test has, or all that they can be given."""
    wanted = entry_clip_ids(transcriber.project)
    if entry_answers(transcriber).count() >= len(wanted):
        return None
    done = transcriber.assignments.filter(clip__in=wanted).exclude(status=Assignment.Status.EXPIRED)
    done_ids = set(done.values_list("clip", flat=True))
    return next((clip_id for clip_id in wanted if clip_id not in done_ids), None)


def compare_with(reference: str, assignment: Assignment) -> Comparison:
    language = assignment.clip.language
    return compare(spoken_words(reference, language), spoken_words(assignment.text, language))


def compare_with_gold(assignment: Assignment) -> Comparison:
    return compare_with(assignment.clip.gold or "", assignment)


def mark_entry_test(transcriber: Transcriber) -> None:
    taken = entry_answers(transcriber).select_related("clip")
    results = [compare_with_gold(assignment) for assignment in taken]
    wer = error_rate(sum(one.errors for one in results), sum(one.words for one in results))
    transcriber.passed_entry_test = 100 * wer <= WorkSettings.of(transcriber.project).entry_max_wer
    transcriber.save(update_fields=["passed_entry_test"])
