"""A clip's sound in the storage: lossless for training, and at even loudness for listening.

All that is made from a sound has its name and further suffixes. So has a copy with a tone in it,
which is what `Clip.audio` names once something in the clip is hidden.
"""

import hashlib
from collections.abc import Iterable
from io import BytesIO

import numpy as np
from django.core.files.storage import default_storage
from django.db.models import Q

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.common.storage import cached_file, read_file, write_file
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.audio import files
from crowdscribe.audio.files import Source
from crowdscribe.audio.samples import SAMPLE_RATE, Samples, StoredAudio
from crowdscribe.errors import InputError
from crowdscribe.redaction.tone import with_tone

MAX_CLIP_SECONDS = 600
TONED = Q(audio__contains=".flac.")  # of clips
HAS_HIDDEN = TONED | Q(awaits_hiding=True)  # or may yet have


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


def original_sound(stored_name: str) -> str:
    """For requesters and recognisers only."""
    return stored_name.partition(".flac.")[0] + ".flac" if ".flac." in stored_name else stored_name


def toned_sound(stored_name: str, parts: list[tuple[int, int]]) -> str:
    """The name of the original with a tone in these runs of samples, and in no others."""
    original = original_sound(stored_name)
    if not parts:
        return original
    name = f"{original}.{content_key(parts)[:16]}.flac"
    if name != stored_name and not default_storage.exists(name):
        write_file(name, files.flac_bytes(with_tone(load_samples(original), parts)))
    return name


def sounds_in_use(project: Project, among: Iterable[str]) -> set[str]:
    """Those of these originals that a clip has, as it is or with a tone."""
    used = set(project.clips.filter(TONED).values_list("audio", flat=True))
    for group in in_groups(wanted := sorted(among)):
        used.update(project.clips.filter(audio__in=group).values_list("audio", flat=True))
    return set(map(original_sound, used)).intersection(wanted)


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
    """Delete these sounds, and what was derived from them, unless a clip still has them."""
    stored_names = set(map(original_sound, stored_names))
    if stored_names := stored_names - sounds_in_use(project, stored_names):
        for file in default_storage.listdir(project.file_name("clips"))[1]:
            if project.file_name("clips", f"{file.partition('.')[0]}.flac") in stored_names:
                default_storage.delete(project.file_name("clips", file))


def delete_unused_sounds(project: Project) -> None:
    """Only for a project in which no job is cutting: its sounds are stored before their rows."""
    folder = project.file_name("clips")
    stored = default_storage.listdir(folder)[1] if default_storage.exists(folder) else []
    delete_sounds(project, {f"{folder}/{file}" for file in stored})
