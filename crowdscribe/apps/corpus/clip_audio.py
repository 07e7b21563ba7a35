"""A clip's sound in the storage: lossless for training, and at even loudness for listening."""

import hashlib
from io import BytesIO

import numpy as np
from django.core.files.storage import default_storage

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import cached_file, read_file, write_file
from crowdscribe.audio import files
from crowdscribe.audio.files import Source
from crowdscribe.audio.samples import SAMPLE_RATE, Samples, StoredAudio
from crowdscribe.errors import InputError

MAX_CLIP_SECONDS = 600


def read_whole_clip(source: Source, name: str, *, allow_silence: bool = False) -> Samples:
    """A file that is one clip. Reading stops as soon as it proves too long."""
    blocks, length = [], 0
    for block in files.stream_samples(source, name, allow_silence=allow_silence):
        blocks.append(block)
        length += len(block)
        if length > MAX_CLIP_SECONDS * SAMPLE_RATE:
            raise InputError(
                f"{name}: a clip may last at most {MAX_CLIP_SECONDS // 60} minutes; "
                "have this file cut at its pauses"
            )
    return np.concatenate(blocks)


def sound_name(project: Project, samples: Samples) -> str:
    return project.file_name("clips", f"{hashlib.sha256(samples.tobytes()).hexdigest()}.flac")


def store_samples(project: Project, samples: Samples) -> str:
    return write_file(sound_name(project, samples), files.flac_bytes(samples))


def load_samples(stored_name: str) -> Samples:
    return files.read_samples(BytesIO(read_file(stored_name)), stored_name, allow_silence=True)


def load_playback(stored_name: str) -> bytes:
    return cached_file(
        f"{stored_name}.mp3", lambda: files.playback_bytes(load_samples(stored_name))
    )


def stored_audio(stored_name: str) -> StoredAudio:
    """What an engine derives from it lies beside it, and is deleted with it."""
    return StoredAudio(
        lambda: load_samples(stored_name),
        lambda name, make: cached_file(f"{stored_name}.{name}", make),
    )


def delete_sounds(project: Project, stored_names: set[str]) -> None:
    """Delete these sounds, and what was derived from them."""
    if stored_names:
        for file in default_storage.listdir(project.file_name("clips"))[1]:
            if project.file_name("clips", f"{file.partition('.')[0]}.flac") in stored_names:
                default_storage.delete(project.file_name("clips", file))


def delete_unused_sounds(project: Project) -> None:
    """Only for a project in which no job is cutting: its sounds are stored before their rows."""
    folder = project.file_name("clips")
    stored = default_storage.listdir(folder)[1] if default_storage.exists(folder) else []
    used = set(project.clips.values_list("audio", flat=True))
    delete_sounds(project, {f"{folder}/{file}" for file in stored} - used)
