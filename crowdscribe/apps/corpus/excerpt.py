"""A clip as a transcriber hears it: with a moment of its recording on either side."""

import fcntl
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.conf import settings

from crowdscribe.apps.common.prepared import Argument, Prepared
from crowdscribe.apps.common.storage import cached_file, read_file
from crowdscribe.apps.corpus.models import Clip, Cutting
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.audio.files import flac_samples, playback_bytes
from crowdscribe.audio.samples import SAMPLE_RATE, Samples

CONTEXT_SECONDS = 1.5
BARS = 400
_AUDIBLE_BETWEEN = Prepared(
    Clip.objects.filter(withdrawn=False, replaced=False, awaits_hiding=False)
    .filter(recording=Argument("recording"), start__lt=Argument("end"), end__gt=Argument("start"))
    .exclude(audio="")
    .order_by("start")
    .values_list("pk", "channel", "audio", "start")
)


@dataclass(frozen=True)
class Excerpt:
    """The context comes from the neighbouring clips: what lies between clips is a pause."""

    clip: Clip
    start: float
    end: float
    neighbours: list[tuple[str, float]]  # each one's sound, and its start

    @classmethod
    def of(cls, clip: Clip) -> Self:
        recording = clip.recording
        if recording is None or recording.cutting == Cutting.WHOLE:
            return cls(clip, clip.start, clip.end, [])
        start = max(clip.start - CONTEXT_SECONDS, 0)
        end = max(min(clip.end + CONTEXT_SECONDS, recording.seconds or 0), clip.end)
        near = _AUDIBLE_BETWEEN(recording=recording.pk, start=start, end=end)
        mixed = recording.cutting != Cutting.CHANNELS
        neighbours = [
            (audio, at)
            for pk, channel, audio, at in near
            if pk != clip.pk and (mixed or channel == clip.channel)
        ]
        return cls(clip, start, end, neighbours)

    @property
    def version(self) -> str:
        """It changes with anything that can be heard."""
        return content_key(self._file_name(""))[:16]

    def playback(self) -> bytes:
        return cached_file(self._file_name("mp3"), lambda: playback_bytes(self._samples))

    def prepare(self) -> bytes:
        """Make the playback and the waveform from one decoding, and return the waveform."""
        with suppress(FileNotFoundError):
            return read_file(self._file_name("json"))
        # A HIT's transcribers all ask at the same moment. One makes them, and the others wait.
        (folder := settings.DATA_DIR / "excerpt-locks").mkdir(exist_ok=True)
        with (folder / self.version[0]).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.playback()
            return self.waveform()

    def waveform(self) -> bytes:
        """JSON: the heights of the bars from 0 to 100, and where the clip itself lies."""

        def draw() -> bytes:
            levels = np.append(np.abs(self._samples.astype(int)), 0)  # never empty
            bars = np.maximum.reduceat(levels, np.arange(BARS) * len(levels) // BARS)
            peaks = np.sqrt(bars)  # so that quiet words show
            shape = {
                "peaks": (100 * peaks / max(peaks.max(), 1)).astype(int).tolist(),
                "seconds": self.end - self.start,
                "start": self.clip.start - self.start,
                "end": self.clip.end - self.start,
            }
            return json.dumps(shape).encode()

        return cached_file(self._file_name("json"), draw)

    def _file_name(self, extension: str) -> str:
        key = content_key(self.start, self.clip.start, self.end, self.neighbours)
        return f"{self.clip.audio}.{key[:16]}.{extension}"

    @cached_property
    def _samples(self) -> Samples:
        whole = np.zeros(round((self.end - self.start) * SAMPLE_RATE), np.int16)
        for sound, start in [*self.neighbours, (str(self.clip.audio), self.clip.start)]:
            at = round((start - self.start) * SAMPLE_RATE)
            part = flac_samples(read_file(sound))[max(-at, 0) : len(whole) - at]
            whole[max(at, 0) :][: len(part)] = part
        return whole
