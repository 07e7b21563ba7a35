"""Turns a recording's file into clips."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

from crowdscribe.corpus.clip_audio import read_whole_clip, store_samples
from crowdscribe.corpus.models import Clip, Cutting, Recording
from crowdscribe.errors import InputError
from crowdscribe.speech import audio
from crowdscribe.speech.arrays import SAMPLE_RATE, Samples
from crowdscribe.speech.segmentation import segment


class Cutter:
    """Stores each clip's sound as it goes, and keeps only the rows, which it does not save."""

    def __init__(self, recording: Recording, report: Callable[[float], None]) -> None:
        self.recording = recording
        self.report = report
        self.seconds_read = 0.0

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
        info = audio.probe(file, name)
        apart = self.recording.cutting == Cutting.CHANNELS
        channels = info.channels if apart else 1
        for channel in range(channels):

            def advance(seconds: float, channel: int = channel) -> None:
                self.seconds_read = max(self.seconds_read, seconds)
                share = min(seconds / info.seconds, 1) if info.seconds else 0
                self.report((channel + share) / channels)

            file.seek(0)
            stem = f"{self.recording.name}-ch{channel + 1}" if apart else self.recording.name
            pieces = segment(file, name, channel if apart else None, advance)
            with suppress(audio.SilentAudio):  # The other channels may have speech.
                for number, piece in enumerate(pieces, start=1):
                    clip = self._clip(f"{stem}-{number:04}", piece.start, piece.end, piece.samples)
                    yield clip, stem if apart else None

    def _clip(self, name: str, start: float, end: float, samples: Samples) -> Clip:
        project = self.recording.project
        return Clip(
            project=project,
            recording=self.recording,
            name=name,
            language=project.language,
            start=start,
            end=end,
            audio=store_samples(project, samples),
        )
