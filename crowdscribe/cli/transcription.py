import sys
from pathlib import Path

import click

from crowdscribe.audio.files import probe, stream_samples
from crowdscribe.cli.glossary_option import glossary_option
from crowdscribe.cli.language_option import language_option
from crowdscribe.cli.speakers_option import Speakers, speakers_option
from crowdscribe.cli.timed_transcripts import (
    FORMAT_NAMES,
    STANDARD_OUTPUT,
    chosen_format,
    write_transcripts,
)
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.registry import drafting_model, load_model, sphinx_folder
from crowdscribe.engines.steering import with_glossary
from crowdscribe.engines.streams import recognise_recordings
from crowdscribe.engines.threads import threads_for
from crowdscribe.errors import InputError
from crowdscribe.formats.glossary_file import read_glossary
from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.text.normalise import spoken_form


@click.command("transcribe")
@click.argument(
    "audio", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--model",
    metavar="MODEL",
    help="A folder, a name on the hub, or sphinx. By default, the language's best.",
)
@glossary_option
@language_option("The language spoken.")
@click.option("--quick", is_flag=True, help="Use Sphinx, and search less, as experiments do.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMAT_NAMES, case_sensitive=False),
    help="Write a timed transcript. By default, in the format that -o's extension names.",
)
@speakers_option
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, allow_dash=True),
    default="-",
    help="The timed transcript's file. Several files make a folder, or a ZIP with .zip.",
)
def transcribe_command(
    audio: tuple[Path, ...],
    model: str | None,
    glossary: Path | None,
    language: str,
    quick: bool,
    file_format: str | None,
    speakers: Speakers | None,
    output: Path,
) -> None:
    """Transcribe audio or video files by machine.

    The output has a row for each file: its name without the extension, the spoken text, a
    readable one, and the expected share of its words that are right. With --format or -o, each
    recording is cut at its pauses, and written with its times.
    """
    files: dict[str, Path] = {}
    for path in audio:
        if files.setdefault(path.stem, path) != path:
            raise InputError(f"{path}: {files[path.stem]} would have the same clip name")
        probe(path)  # A bad file should not wait behind hours of decoding.
    if file_format or output != STANDARD_OUTPUT:
        file_format = chosen_format(file_format, output, files)
    elif speakers:
        raise InputError("--speakers needs a timed transcript: give --format or -o")
    terms = read_glossary(glossary, language) if glossary else []
    chosen = (
        load_model(sphinx_folder(model, "--quick"), language)
        if quick
        else drafting_model(model, language)
    )
    recogniser = with_glossary(chosen, chosen.recogniser(thorough=not quick), terms)
    threads = threads_for(chosen)
    if file_format:
        write_transcripts(files, recogniser, threads, language, file_format, output, speakers)
        return
    sounds = (stream_samples(path, allow_silence=True) for path in files.values())
    heard = recognise_recordings(recogniser, sounds, threads)
    rows = (
        (clip, spoken_form(draft.text, language), draft.text, f"{draft.confidence:.3f}")
        for clip, draft in zip(files, map(draft_of, heard), strict=True)
    )
    for line in tsv_lines(("clip", "text", "readable", "confidence"), rows):
        sys.stdout.write(line)
        sys.stdout.flush()
