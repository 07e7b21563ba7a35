"""Transcripts and raw answers as tables, read from the database a block at a time."""

from functools import cache

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.exchange.exports.final_texts import final_texts
from crowdscribe.apps.hits.counted_answers import BLIND
from crowdscribe.apps.hits.models import COUNTED, Assignment
from crowdscribe.formats.writers.tables import Rows

PLACE_COLUMNS = {
    "recording": "recording__name",
    "start": "start",
    "end": "end",
    "speaker": "speaker__name",
    "language": "language",
}
_ANSWER_COLUMNS = {
    "clip": "clip__name",
    "worker": "transcriber__name",
    "text": "text",
    "speaker": "clip__speaker__name",
    **{name: name for name in ("noise", "difficulty", "confidence", "language")},
    **{name: name for name in ("work_seconds", "approval_rate", "status")},
}
_FINISHED = [*COUNTED, Assignment.Status.REJECTED, Assignment.Status.SURPLUS]


def transcript_rows(clips: QuerySet[Clip], content: str) -> Rows:
    """Columns that are newer than the others come after them."""
    if content == "consensus":
        first, last = ["text", "readable", "confidence", "used"], "unchecked"
    else:
        first, last = ["text"], "readable"
    found = final_texts(clips.order_by("name"), content, "name", *PLACE_COLUMNS.values())
    rows = (
        [name, *final[: len(first)], *place, getattr(final, last)]
        for final, (name, *place) in found
    )
    return ["clip", *first, *PLACE_COLUMNS, last], rows


def answer_rows(project: Project, recording: str, *, pseudonymise: bool) -> Rows:
    """Every finished blind answer, in a table that `import` and `fuse` read back as votes."""
    answers = Assignment.objects.filter(
        BLIND, clip__project=project, hit__isnull=False, status__in=_FINISHED
    )
    if recording:
        answers = answers.filter(clip__recording__name=recording)
    rows = answers.order_by("clip", "pk").values_list(*_ANSWER_COLUMNS.values()).iterator()

    @cache
    def pseudonym(worker: str) -> str:
        # Keyed, since anyone could hash a list of known ids; and different in each project.
        digest = salted_hmac("crowdscribe.pseudonym", f"{project.pk} {worker}", algorithm="sha256")
        return f"w{digest.hexdigest()[:12]}"

    if pseudonymise:
        rows = ((clip, pseudonym(worker), *rest) for clip, worker, *rest in rows)
    return list(_ANSWER_COLUMNS), rows
