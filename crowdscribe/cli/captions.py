import sys
from dataclasses import replace
from pathlib import Path

import click

from crowdscribe.audio.files import probe, stream_samples
from crowdscribe.captions.lines import cues_with_words
from crowdscribe.captions.methods import as_a_whole, as_fixed_live, trigrams_for
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.captions.typed_table import read_typed
from crowdscribe.cli.glossary_option import glossary_option
from crowdscribe.cli.language_option import language_option
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.registry import drafting_model
from crowdscribe.engines.steering import with_glossary
from crowdscribe.engines.streams import listen, recognise_recordings
from crowdscribe.engines.threads import threads_for
from crowdscribe.formats.glossary_file import read_glossary
from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.text.words import join_words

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
    help="Seconds in a chunk (15). `best` has none, and fixes a word this long after it is said "
    "(4 with a neural model, and else 8.5).",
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
    help="For --audio: a folder, a name on the hub, or sphinx. By default, the language's best.",
)
@glossary_option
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
    glossary: Path | None,
    language: str,
    offline: bool,
) -> None:
    """Fuse several people's partial typing into captions, as a live event would.

    TYPED has the columns worker, time (seconds from the start) and word. With --audio it may have
    no rows. The output has a row for each caption: start, end, the spoken text and a readable one.
    """
    settings = CaptionSettings(Method(method), language, chunk, min_votes, weight, beam)
    words = read_typed(typed, language, may_be_empty=audio is not None)
    terms = tuple(read_glossary(glossary, language) if glossary else ())
    if audio and method != Method.BEST:
        click.echo(f"{method} uses the typists alone, so {audio} is not heard.", err=True)
        audio = None
    if audio:
        probe(audio)  # A bad file should not wait behind a download.
    speech_model = drafting_model(model, language) if model or audio else None
    neural = audio is not None and isinstance(speech_model, NeuralModel)
    settings = replace(settings, neural=neural, terms=terms)
    trigrams = trigrams_for(language, speech_model)
    if trigrams is None and words:
        click.echo(f"No language model for {language!r}, so words are less well ordered.", err=True)
    hypotheses = (
        listen(speech_model, stream_samples(audio), terms) if speech_model and audio else ()
    )
    if not offline:
        captions = as_fixed_live(settings, trigrams, words, hypotheses)
    elif neural and speech_model and audio:  # With hindsight, whole sentences are read, once.
        recogniser = with_glossary(speech_model, speech_model.recogniser(), terms)
        (whole,) = recognise_recordings(
            recogniser, [stream_samples(audio)], threads_for(speech_model)
        )
        captions = as_a_whole(settings, trigrams, words, whole.words)
    else:
        heard = [word for hypothesis in hypotheses for word in hypothesis.settled]
        captions = as_a_whole(settings, trigrams, words, heard)
    if words and not captions:
        click.echo("No word had enough votes. With few typists, try --min-votes 1.", err=True)
    rows = (
        (f"{cue.start:.2f}", f"{cue.end:.2f}", join_words(word.word for word in own), cue.text)
        for cue, own in cues_with_words(captions)
    )
    sys.stdout.writelines(tsv_lines(("start", "end", "text", "readable"), rows))
