"""`--speakers N|auto`, for the commands that cut a recording."""

from pathlib import Path
from typing import Literal

import click
from tqdm import tqdm

from crowdscribe.audio.files import probe, stream_samples
from crowdscribe.audio.segmentation import owned_by
from crowdscribe.engines.speakers import MOST_SPEAKERS
from crowdscribe.engines.speakers.diarisation import SpeakerClip, speaker_clips

Speakers = int | Literal["auto"]


def _parsed(context: click.Context, option: click.Parameter, value: str | None) -> Speakers | None:
    if value is None:
        return None
    if value.lower() == "auto":
        return "auto"
    if value not in map(str, range(1, MOST_SPEAKERS + 1)):
        raise click.BadParameter(f"give a number from 1 to {MOST_SPEAKERS}, or auto")
    return int(value)


speakers_option = click.option(
    "--speakers",
    metavar="N|auto",
    callback=_parsed,
    help="Find who speaks when, and cut there too. Give how many speak, or auto.",
)


def clips_by_speaker(
    recording: Path, speakers: Speakers, channel: int | None = None, *, allow_silence: bool = False
) -> list[SpeakerClip]:
    shape = "{l_bar}{bar}| {remaining}"
    with tqdm(desc="Finding speakers", total=1, bar_format=shape, leave=False, disable=None) as bar:
        return speaker_clips(
            stream_samples(recording, channel=channel, allow_silence=allow_silence),
            None if speakers == "auto" else speakers,
            probe(recording).seconds,
            lambda share: bar.update(share - bar.n),
            owned_by(recording, None, channel),
        )
