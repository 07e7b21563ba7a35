"""An import's audio: stored for the clips that lack it, and checked for those that have it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import (
    delete_sounds,
    load_samples,
    original_sound,
    read_whole_clip,
    store_samples,
)
from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.errors import InputError
from crowdscribe.formats.audio_folder import AudioFiles
from crowdscribe.formats.tables.reader import shown

Report = Callable[[float], None]

_WINDOW = SAMPLE_RATE // 4  # Also the most that an encoder's padding may shift or lengthen a sound.
_HEAD = 30 * SAMPLE_RATE
_QUIET = 0.02  # of the loudest window's energy
_LEAST_CORRELATION = 0.6


@dataclass(frozen=True)
class StoredSound:
    name: str
    seconds: float


def other_audio(place: str, clip: str) -> InputError:
    return InputError(
        f"{place}: clip {shown(clip)} already has different audio in this project. Give this one "
        "another name, in the table and its file, or import it into another project; nothing was "
        "imported"
    )


class ImportedAudio:
    def __init__(
        self, project: Project, audio: AudioFiles, files: Mapping[str, PurePosixPath]
    ) -> None:
        self._project, self._audio, self.files = project, audio, files
        self.stored: dict[str, StoredSound] = {}
        self._present = dict(project.clips.exclude(audio="").values_list("name", "audio"))

    def check(self, report: Report) -> None:
        """Two sounds under one name would have their answers fused as one clip's."""
        for clip, samples in self._read([c for c in self.files if c in self._present], report):
            if not sound_alike(samples, load_samples(original_sound(self._present[clip]))):
                raise other_audio(self._place(clip), clip)

    def store(self, report: Report) -> None:
        for clip, samples in self._read([c for c in self.files if c not in self._present], report):
            name = store_samples(self._project, samples)
            self.stored[clip] = StoredSound(name, len(samples) / SAMPLE_RATE)

    def delete_unused(self) -> None:
        used = set(self._project.clips.values_list("audio", flat=True))
        delete_sounds(self._project, {sound.name for sound in self.stored.values()} - used)

    def _read(self, clips: list[str], report: Report) -> Iterator[tuple[str, Samples]]:
        for done, clip in enumerate(clips):
            report(done / len(clips))
            source = self._audio.source(self.files[clip])
            yield clip, read_whole_clip(source, self._place(clip), allow_silence=True)

    def _place(self, clip: str) -> str:
        return f"{self._audio.name}/{self.files[clip]}"


def sound_alike(one: Samples, other: Samples) -> bool:
    """Whether they are one recording, perhaps in another codec: every loud moment must agree."""
    if np.array_equal(one, other):
        return True
    if abs(len(one) - len(other)) > _WINDOW:
        return False
    lag = _lag(one[:_HEAD], other[:_HEAD])
    one, other = one[max(lag, 0) :], other[max(-lag, 0) :]
    count = max(len(one), len(other)) // _WINDOW + 1
    a, b = (
        np.pad(own, (0, count * _WINDOW - len(own))).astype(np.float32).reshape(count, _WINDOW)
        for own in (one, other)
    )
    of_a, of_b, shared = (
        np.einsum("ij,ij->i", x, y, dtype=float) for x, y in [(a, a), (b, b), (a, b)]
    )
    loud = (of_a > _QUIET * of_a.max()) | (of_b > _QUIET * of_b.max())
    return bool(np.all((shared > _LEAST_CORRELATION * np.sqrt(of_a * of_b))[loud]))


def _lag(one: Samples, other: Samples) -> int:
    """By how many samples `one` is the later."""
    size = 1 << (max(len(one), len(other)) + 2 * _WINDOW).bit_length()
    correlation = np.fft.irfft(np.fft.rfft(one, size) * np.fft.rfft(other, size).conj())
    lags = np.arange(-_WINDOW, _WINDOW + 1)
    return int(lags[correlation[lags].argmax()])
