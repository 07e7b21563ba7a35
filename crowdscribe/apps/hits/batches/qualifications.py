"""Who may work on a batch."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.hits.batches.entry_test import entry_answers, next_entry_clip
from crowdscribe.apps.hits.models import COUNTED, Assignment, Batch, Transcriber, WorkSettings
from crowdscribe.text.metrics.error_rates import Comparison, error_rate
from crowdscribe.text.metrics.scoring import compare_texts

# Everyone is credited with this many good answers: at 95%, a newcomer outlasts two rejections.
HEAD_START = 40


def standing(transcriber: Transcriber) -> float:
    """The approval rate that a batch's minimum is held against. Unreviewed answers are good."""
    if not transcriber.rejections:
        return 1
    good = HEAD_START + transcriber.assignments.filter(status__in=COUNTED).count()
    return good / (good + transcriber.rejections)


class Obstacle(NamedTuple):
    reason: str  # in words meant for them
    personal: bool = True  # They are turned away. Else the batch is not ready for anyone new.


def obstacle(transcriber: Transcriber, batch: Batch) -> Obstacle | None:
    """Why this person may not work on the batch."""
    if transcriber.blocked:
        return Obstacle(_("The requester has ended your work in this project."))
    if batch.native_language not in ("", transcriber.native_language):
        named = {"language": _(language_name(batch.native_language))}
        return Obstacle(_("This work is for native speakers of %(language)s.") % named)
    if batch.entry_test and transcriber.passed_entry_test is False:
        return failed_test()
    if round(100 * standing(transcriber), 9) < batch.min_approval_rate:
        return Obstacle(_("Too many of your answers were rejected for this work."))
    needs_test = batch.entry_test and transcriber.passed_entry_test is None
    if needs_test and not entry_answers(transcriber).exists() and not next_entry_clip(transcriber):
        return Obstacle(_("This work has an entry test, which is not ready."), personal=False)
    return None


def failed_test() -> Obstacle:
    return Obstacle(_("Your entry test had too many errors for this work."))


def compare_with(reference: str, assignment: Assignment) -> Comparison:
    language = assignment.clip.language
    return compare_texts(reference, assignment.text, language)


def compare_with_gold(assignment: Assignment) -> Comparison:
    return compare_with(assignment.clip.gold or "", assignment)


def entry_wer(transcriber: Transcriber) -> float:
    taken = entry_answers(transcriber).select_related("clip")
    results = [compare_with_gold(assignment) for assignment in taken]
    return error_rate(sum(one.errors for one in results), sum(one.words for one in results))


def mark_entry_test(transcriber: Transcriber) -> None:
    """Once its last clip has been answered, and only once."""
    if transcriber.passed_entry_test is None and not next_entry_clip(transcriber):
        most = WorkSettings.of(transcriber.project).entry_max_wer
        transcriber.passed_entry_test = round(100 * entry_wer(transcriber), 9) <= most
        transcriber.save(update_fields=["passed_entry_test"])
