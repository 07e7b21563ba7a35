import gc
import sys
from pathlib import Path

import click

from crowdscribe.cli.glossary_option import glossary_option
from crowdscribe.cli.language_option import language_option
from crowdscribe.cli.table_options import audio_option, column_options
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.clip_names import same_clips
from crowdscribe.formats.glossary_file import read_glossary
from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.fusion.pipeline import Pipeline, given_drafts
from crowdscribe.fusion.settings import ALPHA, BETA, EMPTY_CONFIDENCE, METHODS, Settings
from crowdscribe.fusion.verdict import Summary

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SHARE = click.FloatRange(0, 1)


@click.command("fuse", context_settings={"show_default": True})
@click.argument("answers", type=FILE)
@audio_option
@click.option("--method", type=click.Choice(METHODS), default="best", help="How to fuse.")
@click.option(
    "--budget",
    type=float,
    metavar="N",
    help="Use only N answers a clip on average: each clip's first ones, most where it is in doubt.",
)
@click.option(
    "--model",
    metavar="MODEL",
    help="For --audio: a folder, a name on the hub, or sphinx. By default, the language's best.",
)
@click.option("--drafts", type=FILE, help="Another recogniser's drafts: a table of clip and text.")
@glossary_option
@language_option("For clips whose answers mark no one language.")
@click.option("--gold", type=FILE, help="Trusted texts of some clips, to learn workers' skill.")
@click.option("--alpha", type=SHARE, default=ALPHA, help="weighted: the head count's share.")
@click.option("--beta", type=SHARE, default=BETA, help="weighted: the questionnaire's share.")
@click.option(
    "--empty-confidence",
    type=SHARE,
    default=EMPTY_CONFIDENCE,
    help="weighted: the confidence of a vote for no word.",
)
@column_options
def fuse_command(
    answers: Path,
    audio: Path | None,
    method: str,
    budget: float | None,
    model: str | None,
    drafts: Path | None,
    glossary: Path | None,
    language: str,
    gold: Path | None,
    alpha: float,
    beta: float,
    empty_confidence: float,
    columns: dict[str, str],
) -> None:
    """Fuse each clip's answers into one transcript.

    ANSWERS is a table with the columns clip, worker and text. The output has each clip's spoken
    text, a readable one, the expected share of its words that are right, and the answers used.
    With drafts, it says whether the draft and the people disagree on a negation or a number.
    """
    # Nearly all that is made lives to the end, so the collector only costs time.
    gc.set_threshold(200_000 if audio or drafts else 0)
    table = read_answers(answers, columns=columns, language=language)
    pipeline = Pipeline(
        table,
        Settings(method, language, alpha, beta, empty_confidence),
        audio=audio,
        model=model,
        drafts=given_drafts(drafts, table, language) if drafts else None,
        gold=_read_gold(gold, table, language) if gold else None,
        budget=budget,
        glossary=read_glossary(glossary, language) if glossary else (),
    )
    rows = (
        (one.clip, one.text, one.readable, f"{one.confidence:.3f}", one.used, int(one.doubtful))
        for one in pipeline.summaries()
    )
    header = Summary._fields if audio or drafts else Summary._fields[:-1]
    sys.stdout.writelines(tsv_lines(header, (row[: len(header)] for row in rows)))
    gc.freeze()  # Python collects once more as it exits.


def _read_gold(path: Path, answers: list[Answer], language: str) -> dict[str, str]:
    texts = {one.clip: one.text for one in read_transcripts(path, language=language)}
    clips = {answer.clip for answer in answers}
    meant = same_clips(texts, clips)
    gold = {meant.get(clip, clip): text for clip, text in texts.items()}
    if clips.isdisjoint(gold):
        raise InputError(f"{path}: none of its clips has an answer")
    return gold
