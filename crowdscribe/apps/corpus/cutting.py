"""Turns a recording's file into clips."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

from django.core.files.storage import default_storage

from crowdscribe.apps.corpus.clip_audio import read_whole_clip, sound_name, store_samples
from crowdscribe.apps.corpus.models import Clip, Cutting, Recording
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.audio import files
from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.audio.segmentation import segment
from crowdscribe.errors import InputError


class KeptVerdicts:
    """What the detector has made of one channel of a recording so far."""

    def __init__(self, recording: Recording, channel: int) -> None:
        self.project = recording.project
        self._of = ("voice activity", recording.pk, recording.file.name, channel)
        self.keys: list[str] = []

    def load(self, stretch: int) -> list[float] | None:
        self.keys.append(key := content_key(*self._of, stretch))
        return cached_results(self.project, [key]).get(key)

    def save(self, stretch: int, probabilities: list[float]) -> None:
        cache_results(self.project, {content_key(*self._of, stretch): probabilities})


class RecordingCutter:
    """Stores each clip's sound as it goes, and keeps only the rows, which it does not save.

    After a stop, it only decodes its way back: the verdicts and sounds so far are kept.
    """

    def __init__(self, recording: Recording, report: Callable[[float], None]) -> None:
        self.recording = recording
        self.report = report
        self.seconds_read = 0.0
        self._kept: list[KeptVerdicts] = []

    def forget_verdicts(self) -> None:
        for kept in self._kept:
            kept.project.cached_results.filter(key__in=kept.keys).delete()

    def clips(self, file: IO[bytes]) -> list[tuple[Clip, str | None]]:
        """Each clip, with the name of its speaker."""
        name = self.recording.file_name
        if self.recording.cutting == Cutting.WHOLE:
            samples = read_whole_clip(file, name)
            self.seconds_read = len(samples) / SAMPLE_RATE
            return [(self._clip(self.recording.name, 0, self.seconds_read, samples), None)]
        clips = list(self._at_pauses(file))
        if not clips:
            raise InputError(f"{name}: no speech was found in it; it is silent, or only noise")
        return sorted(clips, key=lambda pair: pair[0].start)

    def _at_pauses(self, file: IO[bytes]) -> Iterator[tuple[Clip, str | None]]:
        name = self.recording.file_name
        info = files.probe(file, name)
        apart = self.recording.cutting == Cutting.CHANNELS
        channels = info.channels if apart else 1
        for channel in range(channels):

            def advance(seconds: float, channel: int = channel) -> None:
                self.seconds_read = max(self.seconds_read, seconds)
                share = min(seconds / info.seconds, 1) if info.seconds else 0
                self.report((channel + share) / channels)

            file.seek(0)
            stem = f"{self.recording.name}-ch{channel + 1}" if apart else self.recording.name
            self._kept.append(KeptVerdicts(self.recording, channel))
            pieces = segment(file, name, channel if apart else None, advance, self._kept[-1])
            with suppress(files.SilentAudio):  # The other channels may have speech.
                for number, piece in enumerate(pieces, start=1):
                    clip = self._clip(f"{stem}-{number:04}", piece.start, piece.end, piece.samples)
                    clip.channel = channel if apart else None
                    yield clip, stem if apart else None

    def _clip(self, name: str, start: float, end: float, samples: Samples) -> Clip:
        project = self.recording.project
        sound = sound_name(project, samples)
        return Clip(
            project=project,
            recording=self.recording,
            name=name,
            language=project.language,
            start=start,
            end=end,
            audio=sound if default_storage.exists(sound) else store_samples(project, samples),
        )
