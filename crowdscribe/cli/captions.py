import sys
from pathlib import Path

import click

from crowdscribe.audio.files import stream_samples
from crowdscribe.captions.lines import as_cues
from crowdscribe.captions.methods import as_a_whole, as_fixed_live, trigrams_for
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.captions.typed_table import read_typed
from crowdscribe.cli.language_option import language_option
from crowdscribe.engines.registry import load_model, sphinx_folder
from crowdscribe.engines.streams import listen
from crowdscribe.formats.tables.writer import tsv_lines

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("caption")
@click.argument("typed", type=FILE)
@click.option("--audio", type=FILE, help="The event's sound, from time 0, for the recogniser.")
@click.option(
    "--method", type=click.Choice(list(map(str, Method))), default="best", show_default=True
)
@click.option(
    "--chunk",
    type=float,
    help="Seconds in a chunk (15). `best` has none, and fixes a word after this long (8.5).",
)
@click.option(
    "--min-votes",
    type=click.IntRange(1),
    help="Drop a word that fewer voices gave. The default is 2 for astar, and else 1.",
)
@click.option(
    "--weight",
    type=click.FloatRange(1, 100),
    default=2.5,
    show_default=True,
    help="The A* methods' heuristic weight, w.",
)
@click.option(
    "--beam",
    type=click.FloatRange(0),
    default=20,
    show_default=True,
    help="The A* methods align no words typed more seconds apart than this.",
)
@click.option(
    "--model",
    metavar="MODEL",
    help="A Sphinx model's folder, as `adapt` writes it, or sphinx for the bundled English one.",
)
@language_option("The language spoken.")
@click.option("--offline", is_flag=True, help="Align the event as a whole, with hindsight.")
def caption_command(
    typed: Path,
    audio: Path | None,
    method: str,
    chunk: float | None,
    min_votes: int | None,
    weight: float,
    beam: float,
    model: str | None,
    language: str,
    offline: bool,
) -> None:
    """Fuse several people's partial typing into captions, as a live event would.

    TYPED has the columns worker, time (seconds from the start) and word. The output has a row for
    each caption: start, end and text.
    """
    settings = CaptionSettings(Method(method), language, chunk, min_votes, weight, beam)
    words = read_typed(typed, language)
    if audio and method != Method.BEST:
        click.echo(f"{method} uses the typists alone, so {audio} is not heard.", err=True)
        audio = None
    folder = sphinx_folder(model, "`caption`")
    speech_model = load_model(folder, language) if model or audio else None
    trigrams = trigrams_for(language, speech_model)
    if trigrams is None:
        click.echo(f"No language model for {language!r}, so words are less well ordered.", err=True)
    hypotheses = listen(speech_model, stream_samples(audio)) if speech_model and audio else ()
    if offline:
        heard = [word for hypothesis in hypotheses for word in hypothesis.settled]
        captions = as_a_whole(settings, trigrams, words, heard)
    else:
        captions = as_fixed_live(settings, trigrams, words, hypotheses)
    if words and not captions:
        click.echo("No word had enough votes. With few typists, try --min-votes 1.", err=True)
    rows = ((f"{cue.start:.2f}", f"{cue.end:.2f}", cue.text) for cue in as_cues(captions))
    sys.stdout.writelines(tsv_lines(("start", "end", "text"), rows))
