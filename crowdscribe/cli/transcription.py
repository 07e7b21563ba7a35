import sys
from pathlib import Path

import click

from crowdscribe.audio.files import probe, stream_samples
from crowdscribe.cli.language_option import language_option
from crowdscribe.engines.registry import load_model
from crowdscribe.engines.streams import recognise_recording
from crowdscribe.errors import InputError
from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.text.normalise import spoken_form


@click.command("transcribe")
@click.argument(
    "audio", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A model's folder, as `adapt` writes it. By default, the bundled English model.",
)
@language_option("The model's language.")
@click.option("--quick", is_flag=True, help="Search less, as experiments do: twice as fast.")
def transcribe_command(
    audio: tuple[Path, ...], model: Path | None, language: str, quick: bool
) -> None:
    """Transcribe audio or video files by machine.

    The output has a row for each file: its name without the extension, and the spoken text.
    """
    files: dict[str, Path] = {}
    for path in audio:
        if files.setdefault(path.stem, path) != path:
            raise InputError(f"{path}: {files[path.stem]} would have the same clip name")
        probe(path)  # A bad file should not wait behind hours of decoding.
    recogniser = load_model(model, language).recogniser(thorough=not quick)

    def text_of(path: Path) -> str:
        hypothesis = recognise_recording(recogniser, stream_samples(path, allow_silence=True))
        return spoken_form(hypothesis.text, language)

    rows = ((clip, text_of(path)) for clip, path in files.items())
    for line in tsv_lines(("clip", "text"), rows):
        sys.stdout.write(line)
        sys.stdout.flush()
