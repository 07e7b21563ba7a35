"""Imports and exports as background jobs."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.uploads import as_local_file
from crowdscribe.apps.exchange.exports import word_times
from crowdscribe.apps.exchange.exports.exporter import Exporter
from crowdscribe.apps.exchange.imports.drafts import DraftImporter
from crowdscribe.apps.exchange.imports.importer import Gold, Importer
from crowdscribe.apps.exchange.imports.storing import BaseImporter
from crowdscribe.apps.exchange.models import Export, Import
from crowdscribe.apps.jobs.kinds import Call, job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Interrupted, Run
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answer_table
from crowdscribe.formats.audio_folder import AudioArchive
from crowdscribe.formats.tables.columns import headings_to_choose
from crowdscribe.formats.tables.reader import HeaderError
from crowdscribe.formats.timed.reader import read_timed
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.formats.writers.catalogue import FORMATS

CLIPS_PER_ALIGNMENT = 100


@job_kind("exchange.read_import", Queue.LONG)
def read_import(run: Run, import_id: int) -> None:
    """Makes the preview and, if the import is confirmed, stores it."""
    upload = run.project.imports.get(pk=import_id)
    if not upload.stored:
        run.update(activity="Reading the table")
        with _importer(run, upload) as importer:
            if not upload.confirmed:
                summary = importer.preview(lambda done: run.report(done, "Checking the audio"))
                with run.writing():
                    Import.objects.filter(pk=import_id).update(summary=summary)
                return
            _store(run, upload, importer)
    delete_uploads(upload)


def _store(run: Run, upload: Import, importer: BaseImporter) -> None:
    row = Import.objects.filter(pk=upload.pk)

    @contextmanager
    def writing() -> Iterator[None]:
        with run.writing():
            yield
            row.update(summary=importer.outcome, stored=True)
            run.update()  # No heartbeat gets past the transaction.

    try:
        importer.store(upload.user, lambda done: run.report(done, "Reading the audio"), writing)
    except Interrupted:
        if not row.exists():  # It was discarded. Otherwise another attempt needs the sounds.
            importer.delete_unused_sounds()
        raise


def delete_uploads(upload: Import) -> None:
    for part in Import.PARTS:
        default_storage.delete(upload.stored_name(part))


@contextmanager
def _importer(run: Run, upload: Import) -> Iterator[BaseImporter]:
    language = run.project.language
    with ExitStack() as files:

        def opened(part: str) -> "File[bytes]":
            return files.enter_context(default_storage.open(upload.stored_name(part)))

        def local(part: str) -> Path:
            return files.enter_context(as_local_file(opened(part)))

        path = local("table")
        if timed := read_timed(path, upload.table_name, language):
            if upload.audio_name or upload.gold_name:
                raise InputError(f"{upload}: a draft takes no ZIP and no gold; upload it alone")
            yield DraftImporter(run.project, timed, upload.recording)
            return
        try:
            table = read_answer_table(path, upload.table_name, upload.columns, language)
        except HeaderError as error:
            _offer_headings(run, upload, error.headings)
            raise
        _offer_headings(run, upload, table.headings)
        audio = AudioArchive(opened("audio"), upload.audio_name) if upload.audio_name else None
        gold = None
        if upload.gold_name:
            gold = Gold(
                upload.gold_name, read_transcripts(local("gold"), upload.gold_name, language)
            )
        yield Importer(run.project, table, audio, gold)


def _offer_headings(run: Run, upload: Import, headings: list[str]) -> None:
    with run.writing():
        Import.objects.filter(pk=upload.pk).update(headings=headings_to_choose(headings))


@job_kind("exchange.make_export", Queue.LONG)
def make_export(run: Run, export_id: int) -> None:
    export = run.project.exports.get(pk=export_id)
    exporter = Exporter(run.project, export.request)
    aligning = 0.9 if FORMATS[export.request.format].times_words else 0
    if aligning:
        run.gather(_alignments(run, exporter), "Aligning the words with the audio", (0, aligning))
    with tempfile.TemporaryFile() as file:
        exporter.write(file, lambda done: run.report(aligning + (1 - aligning) * done, "Writing"))
        size = file.tell()
        run.update()
        default_storage.save(export.stored_name, File(file))
    made = {"file_name": exporter.file_name, "size": size, "note": exporter.note}
    if not Export.objects.filter(pk=export_id).update(**made):  # It was removed meanwhile.
        default_storage.delete(export.stored_name)


def _alignments(run: Run, exporter: Exporter) -> list[Call]:
    """Shared out once. What changes meanwhile is aligned while the files are written."""
    if run.job.children.exists():
        return []
    content = exporter.request.content
    groups = word_times.spoken_in_groups(run.project, exporter.clips, content)
    ids = [one.clip.pk for group in groups for one in word_times.unaligned(run.project, group)]
    return [align_words(clip_ids=g, content=content) for g in in_groups(ids, CLIPS_PER_ALIGNMENT)]


@job_kind("exchange.align_words", Queue.BULK)
def align_words(run: Run, clip_ids: list[int], content: str) -> None:
    clips = run.project.clips.filter(pk__in=clip_ids)
    for group in word_times.spoken_in_groups(run.project, clips, content):
        for done, _ in enumerate(word_times.aligned_spans(run.project, group), 1):
            run.report(done / len(group))
