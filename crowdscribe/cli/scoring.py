import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from crowdscribe.cli.language_option import language_option
from crowdscribe.errors import InputError
from crowdscribe.formats.clip_names import same_clips
from crowdscribe.formats.tables.grid import MAX_ROW_CHARACTERS
from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.text.metrics.scoring import score

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("score")
@click.argument("reference", type=FILE)
@click.argument("hypothesis", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not a table.")
@language_option("The texts' language.")
def score_command(reference: Path, hypothesis: Path, as_json: bool, language: str) -> None:
    """Measure transcripts against trusted ones: WER, SER, CER, BLEU and F-measure, in percent.

    Both tables have the columns clip and text, which are compared in their spoken form. A clip
    that HYPOTHESIS lacks counts as empty; one that REFERENCE lacks is left out.
    """
    said, heard = _texts(reference, language), _texts(hypothesis, language)
    meant = same_clips(heard, said)
    heard = {meant.get(clip, clip): text for clip, text in heard.items()}
    if said.keys().isdisjoint(heard):
        raise InputError(f"{hypothesis}: none of its clips is in {reference}")
    if missing := said.keys() - heard.keys():
        _warn(f"{hypothesis} lacks clips, which count as empty", missing)
    if extra := heard.keys() - said.keys():
        _warn(f"{reference} lacks clips, which are left out", extra)
    result = {name: round(value, 4) for name, value in asdict(score(said, heard, language)).items()}
    if as_json:
        click.echo(json.dumps(result))
    else:
        sys.stdout.writelines(tsv_lines(list(result), [list(result.values())]))


def _texts(path: Path, language: str) -> dict[str, str]:
    """A row may hold the transcript of a whole recording."""
    rows = read_transcripts(path, language=language, longest_text=MAX_ROW_CHARACTERS)
    return {row.clip: row.text for row in rows}


def _warn(message: str, clips: set[str]) -> None:
    click.echo(f"{message}: {len(clips)}, such as {min(clips)!r}", err=True)
