"""`crowdscribe import`."""

from pathlib import Path

import click

from crowdscribe.errors import InputError
from crowdscribe.formats.answers import read_answers
from crowdscribe.formats.audio_folder import audio_by_clip
from crowdscribe.formats.transcripts import read_transcripts
from crowdscribe.text.languages import language_code

FILE = click.Path(dir_okay=False, exists=True, path_type=Path)


@click.command("import")
@click.argument("project_name", metavar="PROJECT")
@click.argument("table", metavar="ANSWERS", type=FILE)
@click.option(
    "--audio",
    type=click.Path(file_okay=False, exists=True, path_type=Path),
    help="A folder with a file named after each clip.",
)
@click.option("--gold", type=FILE, help="Trusted transcripts: clip, text and perhaps speaker.")
@click.option("--owner", metavar="USER", help="Without an owner, administrators see the project.")
@click.option("--language", default="en", show_default=True, help="Of a new project.")
def import_command(
    project_name: str,
    table: Path,
    audio: Path | None,
    gold: Path | None,
    owner: str | None,
    language: str,
) -> None:
    """Add a table of answers to a project, then score and fuse them. Safe to repeat."""
    answers = read_answers(table)
    trusted = read_transcripts(gold) if gold else []
    clips = dict.fromkeys(answer.clip for answer in answers)
    files = audio_by_clip(audio, clips) if audio else {}
    if audio and not files:
        raise InputError(f"{audio}: no file in it is named after a clip of {table}")

    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from django.db import transaction

    from crowdscribe.cli.site import ProgressLines, run_here
    from crowdscribe.corpus.gold import add_gold
    from crowdscribe.exchange.importing import import_answers, project_to_fill, store_sounds
    from crowdscribe.reliability.tasks import refresh

    with project_to_fill(project_name, language_code(language) or language, owner) as project:
        lines = ProgressLines()
        sounds = store_sounds(project, files, lambda share: lines.show("Reading the audio", share))
        with transaction.atomic():
            added = import_answers(project, answers, sounds, str(table))
            if gold:
                add_gold(project, trusted, str(gold))
            scoring = refresh().enqueue(project)
    without = f"; {len(clips) - len(files)} have no audio" if len(files) < len(clips) else ""
    click.echo(
        f"{project}: {added} new answers, in a table of {len(clips)} clips{without}", err=True
    )
    run_here(scoring)
