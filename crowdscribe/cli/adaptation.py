from functools import partial
from pathlib import Path

import click

from crowdscribe.cli.fine_tuning import fine_tune
from crowdscribe.cli.language_option import language_option
from crowdscribe.cli.sphinx_adaptation import adapt_sphinx
from crowdscribe.cli.table_options import audio_option, column_options
from crowdscribe.cli.training_clips import TrainingClips
from crowdscribe.engines.registry import SPHINX, engine_named, is_sphinx, sphinx_folder
from crowdscribe.fusion.settings import METHODS

_RECIPES = list(engine_named(SPHINX).RECIPES)


@click.command("adapt", context_settings={"show_default": True})
@click.argument("answers", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@audio_option
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write."
)
@click.option("--fusion", type=click.Choice(METHODS), default="best", help="How to fuse answers.")
@click.option(
    "--adaptation",
    type=click.Choice(_RECIPES),
    default=_RECIPES[0],
    help="The others are for Sphinx: one pass of MLLR, or MLLR and then MAP.",
)
@click.option(
    "--model",
    metavar="MODEL",
    help="The base: a folder, a name on the hub, or sphinx. By default, the language's best.",
)
@language_option("The language of the model and the text.")
@click.option("--per-speaker", is_flag=True, help="Sphinx: a model for each, as OUTPUT/SPEAKER.")
@click.option("--acoustic-only", is_flag=True, help="Sphinx: leave the language model as it is.")
@column_options
def adapt_command(
    answers: Path,
    audio: Path | None,
    output: Path,
    fusion: str,
    adaptation: str,
    model: str | None,
    language: str,
    per_speaker: bool,
    acoustic_only: bool,
    columns: dict[str, str],
) -> None:
    """Adapt a speech model to your audio and its transcripts.

    ANSWERS is a table with the columns clip, worker and text; without worker, it has one trusted
    transcript for each clip. The output is a folder that --model takes. A neural model is kept
    only if held-out clips find it better, and the same command goes on after a stop.
    """
    if audio is None:
        raise click.UsageError("adapt needs --audio: a folder or a ZIP with a file for each clip")
    of_sphinx = {
        f"--adaptation {adaptation}": adaptation != _RECIPES[0],
        "--per-speaker": per_speaker,
        "--acoustic-only": acoustic_only,
    }
    option = next((name for name, given in of_sphinx.items() if given), None)
    clips = partial(TrainingClips, answers, columns, audio, fusion, language)
    if option or is_sphinx(model):
        base = sphinx_folder(model, option or "`adapt`")
        adapt_sphinx(clips(), base, output, adaptation, per_speaker, acoustic_only)
    else:
        fine_tune(clips(), model, output)
