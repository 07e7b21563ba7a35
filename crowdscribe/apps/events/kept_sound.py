"""The microphone's sound, if the host keeps it: stored in pieces, then joined as a recording."""

import wave
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import IO

from django.core.files.storage import default_storage

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import files_under, read_file, write_file
from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds

_WIDTH = 2  # bytes in a sample


def store_piece(project: Project, event_id: int, start: Seconds, samples: Samples) -> None:
    name = f"{round(start * SAMPLE_RATE):010}-{len(samples)}.pcm"
    write_file(f"{_folder(project, event_id)}/{name}", samples.astype("<i2").tobytes())


def pieces_of(project: Project, event_id: int) -> list[str]:
    return sorted(name for name in files_under(_folder(project, event_id)) if name.endswith(".pcm"))


def delete_pieces(project: Project, event_id: int) -> None:
    for name in list(files_under(_folder(project, event_id))):
        default_storage.delete(name)


def write_joined(pieces: Sequence[str], file: IO[bytes]) -> None:
    """As WAV, on the captions' clock: a gap is silent, and what came twice is written once."""
    with wave.open(file, "wb") as sound:
        sound.setparams((1, _WIDTH, SAMPLE_RATE, 0, "NONE", ""))
        for name in pieces:
            start = int(PurePosixPath(name).name.partition("-")[0])
            while (gap := start - sound.tell()) > 0:
                sound.writeframes(bytes(_WIDTH * min(gap, SAMPLE_RATE)))
            sound.writeframes(read_file(name)[_WIDTH * (sound.tell() - start) :])


def _folder(project: Project, event_id: int) -> str:
    return project.file_name("events", str(event_id))
