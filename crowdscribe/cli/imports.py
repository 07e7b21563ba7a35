"""`crowdscribe import`."""

import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crowdscribe.cli.language_option import language_option
from crowdscribe.cli.table_options import column_options
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answer_table
from crowdscribe.formats.audio_folder import AudioArchive, AudioFiles, AudioFolder
from crowdscribe.formats.timed.reader import TimedTranscript, read_timed
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.text.plurals import quantity

if TYPE_CHECKING:
    from crowdscribe.apps.accounts.models import Project
    from crowdscribe.apps.corpus.models import Recording

FILE = click.Path(dir_okay=False, exists=True, path_type=Path)


@click.command("import")
@click.argument("project_name", metavar="PROJECT")
@click.argument("file", type=FILE)
@click.option(
    "--audio",
    type=click.Path(exists=True, path_type=Path),
    help="A folder or a ZIP with a file named after each clip. Or the recording itself.",
)
@click.option("--recording", "recording_name", metavar="NAME", help="The one that a draft is of.")
@click.option("--gold", type=FILE, help="Trusted transcripts: clip, text and perhaps speaker.")
@click.option("--owner", metavar="USER", help="Without an owner, administrators see the project.")
@language_option("Of a new project, and of a table that is not in Unicode.")
@column_options
def import_command(
    project_name: str,
    file: Path,
    audio: Path | None,
    recording_name: str | None,
    gold: Path | None,
    owner: str | None,
    language: str,
    columns: dict[str, str],
) -> None:
    """Add answers or a draft to a project, then score and fuse. Safe to repeat.

    FILE is a table of answers: CSV, TSV, XLSX or JSON Lines with the columns clip, worker and text,
    or the results from Mechanical Turk, Turkle or Toloka. Or it is a recording's draft: SRT,
    WebVTT, CTM, or Whisper's or WhisperX's JSON.
    """
    source = read_timed(file, language=language) or read_answer_table(
        file, columns=columns, language=language
    )
    trusted = read_transcripts(gold, language=language) if gold else []
    sound = audio if audio and audio.is_file() and not _is_zip(audio) else None
    if isinstance(source, TimedTranscript):
        if gold or audio != sound:
            raise click.UsageError("a draft takes no --gold, and its --audio is one recording")
    elif recording_name or (sound and not source.stretches):
        flag = "--recording" if recording_name else "--audio with one recording"
        raise click.UsageError(f"{flag} is for a draft; a table needs recording, start and end")

    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from crowdscribe.apps.exchange.imports.drafts import DraftImporter
    from crowdscribe.apps.exchange.imports.importer import Gold, Importer, project_to_fill
    from crowdscribe.apps.exchange.imports.storing import BaseImporter
    from crowdscribe.cli.site import ProgressLines, run_here

    importer: BaseImporter
    with project_to_fill(project_name, language, owner) as project:
        recording = _recording(project, recording_name, sound)
        if isinstance(source, TimedTranscript):
            importer = DraftImporter(project, source, recording)
        else:
            files = _audio_files(audio) if audio and not sound else None
            importer = Importer(project, source, files, Gold(str(gold), trusted) if gold else None)
        lines = ProgressLines()
        scoring = importer.store(None, lambda share: lines.show("Reading the audio", share))
    click.echo(f"{project}: " + "\n  ".join(_report(importer.outcome)), err=True)
    del source, importer  # Scoring reads the answers afresh, and needs the memory.
    run_here(scoring)


def _is_zip(path: Path) -> bool:
    """A damaged one too, which is then told to be so."""
    return path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)


def _recording(project: "Project", name: str | None, sound: Path | None) -> "Recording | None":
    """One that the project lacks is added, and cut."""
    from django.core.files import File

    from crowdscribe.apps.corpus.models import Cutting
    from crowdscribe.apps.corpus.recordings import add_recording
    from crowdscribe.apps.corpus.uploads import store_upload
    from crowdscribe.audio.files import probe
    from crowdscribe.cli.site import run_here

    if name and sound:
        raise click.UsageError("give --recording for one in the project, or --audio for a new one")
    if not sound:
        named = project.recordings.filter(name=name).first() if name else None
        if name and not named:
            raise InputError(f"{project} has no recording called {name!r}")
        return named
    probe(sound)
    with sound.open("rb") as file:
        stored = store_upload(project, "recordings", File(file))
        recording = project.recordings.filter(file=stored).first()
        recording = recording or add_recording(project, File(file), Cutting.PAUSES)
    if recording.seconds is None and recording.job:
        run_here(recording.job)
        recording.refresh_from_db()
    return recording


def _report(summary: dict[str, Any]) -> list[str]:
    from crowdscribe.apps.exchange.imports.drafts import remarks
    from crowdscribe.apps.exchange.imports.later_decisions import described

    if drafts := summary.get("drafts"):
        counts = f"{quantity(drafts['words'], 'word')} in {quantity(summary['clips'], 'draft')}"
        return [f"{counts} of {', '.join(drafts['recordings'])}", *remarks(drafts)]
    lacking = (
        f"no recording is called {name!r}; add it with --audio, and its clips get their places"
        for name in summary["first_lacking"]
    )
    return [_described(summary), *described(summary["first_not_applied"]), *lacking]


def _audio_files(path: Path) -> AudioFiles:
    if path.is_dir():
        return AudioFolder(path)
    return AudioArchive(click.get_current_context().with_resource(path.open("rb")), str(path))


def _described(summary: dict[str, Any]) -> str:
    asides = {
        "rejected, and kept out of the consensus": summary["rejected"],
        "repeated or unfinished, and passed over": summary["passed_over"],
        "of the clips without audio": summary["clips_without_audio"],
        "of the clips placed in recordings": summary["clips_in_recordings"],
        "of the stored clips overlapped by them": summary["clips_overlapped"],
        "stored before, and now decided as in the table": summary["decisions_applied"],
        "decided otherwise in the table, and left unchanged": summary["decisions_not_applied"],
    }
    new, clips = summary["new_rows"], summary["clips"]
    return "; ".join(
        [
            f"{quantity(new, 'new answer')}, in a table of {quantity(clips, 'clip')}",
            *(f"{count} {aside}" for aside, count in asides.items() if count),
        ]
    )
