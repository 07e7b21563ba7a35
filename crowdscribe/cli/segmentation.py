import sys
from pathlib import Path

import click

from crowdscribe.audio.segmentation import segment
from crowdscribe.cli.speakers_option import Speakers, clips_by_speaker, speakers_option
from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.formats.writers.passage import numbered_speaker


@click.command("segment")
@click.argument("recording", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--channel",
    type=click.IntRange(min=1),
    help="Cut this channel's own speech alone (1 is the left). By default all are mixed.",
)
@speakers_option
def segment_command(recording: Path, channel: int | None, speakers: Speakers | None) -> None:
    """Cut a recording at its pauses into clips of up to 15 seconds.

    RECORDING is an audio or video file. The output has each clip's start and end in seconds,
    and with --speakers its speaker.
    """
    channel = None if channel is None else channel - 1
    # Nothing is printed until the end, where a file may still turn out to be damaged.
    if speakers:
        clips = clips_by_speaker(recording, speakers, channel)
        rows = [[f"{start:.3f}", f"{end:.3f}", numbered_speaker(who)] for start, end, who in clips]
    else:
        rows = [[f"{at.start:.3f}", f"{at.end:.3f}"] for at in segment(recording, channel=channel)]
    if not rows:
        click.echo(f"{recording}: no speech was found", err=True)
    header = ("start", "end", "speaker") if speakers else ("start", "end")
    sys.stdout.writelines(tsv_lines(header, rows))
