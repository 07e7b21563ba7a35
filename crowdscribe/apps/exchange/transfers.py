"""The rules for imports and exports that run as jobs. The pages and the API share them."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import PurePath

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.http import FileResponse, StreamingHttpResponse

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.pages import download
from crowdscribe.apps.corpus.models import MAX_NAME, Recording
from crowdscribe.apps.exchange import tasks
from crowdscribe.apps.exchange.exports.exporter import Exporter
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.exchange.models import Export, Import
from crowdscribe.apps.jobs import lifecycle
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import check_column_names
from crowdscribe.formats.tables.grid import MAX_BYTES

# Each may hold gigabytes, so a project keeps only its newest.
KEPT_EXPORTS = 10
KEPT_UNFINISHED_IMPORTS = 5


def start_import(
    project: Project,
    by: User,
    files: Mapping[str, "File[bytes] | None"],
    columns: Mapping[str, str] | None = None,
    *,
    recording: Recording | None = None,
    confirmed: bool = False,
) -> Import:
    """`files` has a table, and perhaps audio and gold. Unless confirmed, it stops at a preview.

    In the table's place may be a timed transcript, which drafts a recording.
    """
    check_column_names(columns or {})
    upload = Import(
        project=project, user=by, columns=columns or {}, recording=recording, confirmed=confirmed
    )
    given = {part: file for part in Import.PARTS if (file := files.get(part)) is not None}
    for part, file in given.items():
        name = PurePath(file.name or part).name[-MAX_NAME:]
        if part != "audio" and file.size > MAX_BYTES:
            raise InputError(f"{name}: is over the limit of {MAX_BYTES // 10**6} MB")
        setattr(upload, f"{part}_name", name)
    for part, file in given.items():
        default_storage.save(upload.stored_name(part), file)
    with transaction.atomic():
        upload.save()
        _queue(upload)
    for old in project.imports.filter(stored=False).order_by("-pk")[KEPT_UNFINISHED_IMPORTS:]:
        if old.state != "importing":
            remove_import(old)
    return upload


@transaction.atomic
def choose_columns(upload: Import, columns: Mapping[str, str]) -> None:
    check_column_names(columns)
    _lock(upload)
    if upload.state not in ("ready", "failed"):
        raise InputError(f"{upload} is {'imported' if upload.stored else 'being read'} already.")
    upload.columns, upload.summary, upload.confirmed = dict(columns), None, False
    _queue(upload)


@transaction.atomic
def confirm_import(upload: Import, by: User) -> None:
    """Safe to repeat."""
    _lock(upload)
    if upload.state == "ready":
        upload.confirmed, upload.user = True, by
        _queue(upload)
    elif upload.state not in ("importing", "done"):
        raise InputError(f"{upload} can be imported once it has been read without a problem.")


def remove_import(upload: Import) -> None:
    """Stops it, and deletes its files. Answers that it has stored stay."""
    _remove(upload)
    tasks.delete_uploads(upload)


def _lock(upload: Import) -> None:
    upload.refresh_from_db(from_queryset=Import.objects.select_related(None).select_for_update())


def _queue(upload: Import) -> None:
    upload.job = tasks.read_import(import_id=upload.pk).enqueue(upload.project)
    upload.save()


def streamed_export(project: Project, by: User, request: ExportRequest) -> StreamingHttpResponse:
    if not request.streams:
        raise InputError(f"{request.format} is made by a job: ask for an export")
    exporter = Exporter(project, request)
    exporter.record(by)
    file = exporter.one_file()
    return download(file.chunks, file.name)


def start_export(project: Project, by: User, request: ExportRequest) -> Export:
    exporter = Exporter(project, request)
    with transaction.atomic():
        export = project.exports.create(user=by, terms=asdict(request))
        export.job = tasks.make_export(export_id=export.pk).enqueue(project)
        export.save(update_fields=["job"])
        exporter.record(by)
    for old in project.exports.order_by("-pk")[KEPT_EXPORTS:]:
        remove_export(old)
    return export


def exported_file(export: Export, by: User) -> FileResponse:
    if export.state != "done":
        raise InputError("This export has no file yet.")
    audit.record(export.project, by, "downloaded an export", str(export))
    return FileResponse(
        default_storage.open(export.stored_name),
        as_attachment=True,
        filename=export.file_name,
        content_type="application/octet-stream",
    )


def remove_export(export: Export) -> None:
    _remove(export)
    default_storage.delete(export.stored_name)


@transaction.atomic
def _remove(transfer: Import | Export) -> None:
    if transfer.job:
        lifecycle.cancel(transfer.job)
    transfer.delete()
