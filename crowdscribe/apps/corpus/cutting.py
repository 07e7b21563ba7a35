"""Turns a recording's file into clips."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import IO

from django.core.files.storage import default_storage

from crowdscribe.apps.corpus.clip_audio import read_whole_clip, sound_name, store_samples
from crowdscribe.apps.corpus.models import Clip, Cutting, Recording
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.audio import files
from crowdscribe.audio.channels import owned_steps
from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.audio.segmentation import segment_blocks, segments_at
from crowdscribe.audio.voice_activity import Owned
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

    def clips(
        self, file: IO[bytes], turns: Sequence[tuple[float, float, int]]
    ) -> list[tuple[Clip, int | None]]:
        """Each clip, with a number for its speaker. `turns` are for a cutting by speaker."""
        name = self.recording.file_name
        if self.recording.cutting == Cutting.WHOLE:
            samples = read_whole_clip(file, name)
            self.seconds_read = len(samples) / SAMPLE_RATE
            return [(self._clip(self.recording.name, 0, self.seconds_read, samples), None)]
        by_speaker = self.recording.cutting == Cutting.SPEAKERS
        clips = list(self._at_turns(file, turns) if by_speaker else self._at_pauses(file))
        if not clips:
            raise InputError(f"{name}: no speech was found in it; it is silent, or only noise")
        return sorted(clips, key=lambda pair: pair[0].start)

    def _at_turns(
        self, file: IO[bytes], turns: Sequence[tuple[float, float, int]]
    ) -> Iterator[tuple[Clip, int | None]]:
        def sound() -> Iterator[Samples]:
            length = 0
            for block in files.stream_samples(file, self.recording.file_name):
                length += len(block)
                self.seconds_read = length / SAMPLE_RATE
                yield block

        for index, piece in enumerate(segments_at(sound(), (turn[:2] for turn in turns))):
            self.report(index / len(turns))
            name = f"{self.recording.name}-{index + 1:04}"
            yield self._clip(name, piece.start, piece.end, piece.samples), turns[index][2]

    def _at_pauses(self, file: IO[bytes]) -> Iterator[tuple[Clip, int | None]]:
        name, seconds = (
            self.recording.file_name,
            files.probe(file, self.recording.file_name).seconds,
        )
        channels: dict[int | None, Owned | None] = {None: None}
        if self.recording.cutting == Cutting.CHANNELS:
            channels = dict(enumerate(owned_steps(file, name, lambda _: self.report(0))))
        for channel, owned in channels.items():

            def advance(read: float, done: int = channel or 0) -> None:
                self.seconds_read = max(self.seconds_read, read)
                self.report((done + (min(read / seconds, 1) if seconds else 0)) / len(channels))

            stem = self.recording.name + ("" if channel is None else f"-ch{channel + 1}")
            self._kept.append(kept := KeptVerdicts(self.recording, channel or 0))
            pieces = segment_blocks(files.stream_samples(file, name, channel), advance, kept, owned)
            with suppress(files.SilentAudio):  # The other channels may have speech.
                for number, piece in enumerate(pieces, start=1):
                    clip = self._clip(f"{stem}-{number:04}", piece.start, piece.end, piece.samples)
                    clip.channel = channel
                    yield clip, channel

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
