"""`crowdscribe import`."""

from pathlib import Path
from typing import Any

import click

from crowdscribe.cli.language_option import language_option
from crowdscribe.cli.table_options import column_options
from crowdscribe.formats.answer_table import read_answer_table
from crowdscribe.formats.audio_folder import AudioArchive, AudioFiles, AudioFolder
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.text.plurals import quantity

FILE = click.Path(dir_okay=False, exists=True, path_type=Path)


@click.command("import")
@click.argument("project_name", metavar="PROJECT")
@click.argument("answers", type=FILE)
@click.option(
    "--audio",
    type=click.Path(exists=True, path_type=Path),
    help="A folder or a ZIP with a file named after each clip.",
)
@click.option("--gold", type=FILE, help="Trusted transcripts: clip, text and perhaps speaker.")
@click.option("--owner", metavar="USER", help="Without an owner, administrators see the project.")
@language_option("Of a new project, and of a table that is not in Unicode.")
@column_options
def import_command(
    project_name: str,
    answers: Path,
    audio: Path | None,
    gold: Path | None,
    owner: str | None,
    language: str,
    columns: dict[str, str],
) -> None:
    """Add a table of answers to a project, then score and fuse them. Safe to repeat.

    ANSWERS is CSV, TSV, XLSX or JSON Lines with the columns clip, worker and text, or the results
    from Mechanical Turk, Turkle or Toloka.
    """
    table = read_answer_table(answers, columns=columns, language=language)
    trusted = read_transcripts(gold, language=language) if gold else []

    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from crowdscribe.apps.exchange.imports.importer import Gold, Importer, project_to_fill
    from crowdscribe.apps.exchange.imports.later_decisions import described
    from crowdscribe.cli.site import ProgressLines, run_here

    with project_to_fill(project_name, language, owner) as project:
        files = _audio_files(audio) if audio else None
        importer = Importer(project, table, files, Gold(str(gold), trusted) if gold else None)
        lines = ProgressLines()
        scoring = importer.store(None, lambda share: lines.show("Reading the audio", share))
    click.echo(f"{project}: {_described(importer.outcome)}", err=True)
    for line in described(importer.outcome["first_not_applied"]):
        click.echo(f"  {line}", err=True)
    del table, importer  # Scoring reads the answers afresh, and needs the memory.
    run_here(scoring)


def _audio_files(path: Path) -> AudioFiles:
    if path.is_dir():
        return AudioFolder(path)
    return AudioArchive(click.get_current_context().with_resource(path.open("rb")), str(path))


def _described(summary: dict[str, Any]) -> str:
    asides = {
        "rejected, and kept out of the consensus": summary["rejected"],
        "repeated or unfinished, and passed over": summary["passed_over"],
        "of the clips without audio": summary["clips_without_audio"],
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
