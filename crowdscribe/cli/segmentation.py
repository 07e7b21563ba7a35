import sys
from pathlib import Path

import click

from crowdscribe.audio.segmentation import segment
from crowdscribe.formats.tables.writer import tsv_lines


@click.command("segment")
@click.argument("recording", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--channel",
    type=click.IntRange(min=1),
    help="Listen to this channel alone (1 is the left). By default all are mixed.",
)
def segment_command(recording: Path, channel: int | None) -> None:
    """Cut a recording at its pauses into clips of 1 to 15 seconds.

    RECORDING is an audio or video file. The output has each clip's start and end in seconds.
    """
    clips = segment(recording, channel=None if channel is None else channel - 1)
    # Nothing is printed until the end, where a file may still turn out to be damaged.
    rows = [(f"{clip.start:.3f}", f"{clip.end:.3f}") for clip in clips]
    if not rows:
        click.echo(f"{recording}: no speech was found", err=True)
    sys.stdout.writelines(tsv_lines(("start", "end"), rows))
