"""A clip as a transcriber hears it: with a moment of its recording on either side."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdscribe.apps.common.storage import cached_file
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.corpus.models import Clip, Cutting
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.audio.files import playback_bytes
from crowdscribe.audio.samples import SAMPLE_RATE, Samples

CONTEXT_SECONDS = 1.5
BARS = 400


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
        near = recording.clips.filter(start__lt=end, end__gt=start, withdrawn=False)
        near = (
            near.filter(replaced=False, awaits_hiding=False).exclude(pk=clip.pk).exclude(audio="")
        )
        if recording.cutting == Cutting.CHANNELS:
            near = near.filter(channel=clip.channel)
        return cls(clip, start, end, list(near.order_by("start").values_list("audio", "start")))

    def playback(self) -> bytes:
        return cached_file(self._file_name("mp3"), lambda: playback_bytes(self._samples()))

    def waveform(self) -> bytes:
        """JSON: the heights of the bars from 0 to 100, and where the clip itself lies."""

        def draw() -> bytes:
            bars = np.array_split(np.abs(self._samples().astype(int)), BARS)
            peaks = np.sqrt([bar.max(initial=0) for bar in bars])  # so that quiet words show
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

    def _samples(self) -> Samples:
        whole = np.zeros(round((self.end - self.start) * SAMPLE_RATE), np.int16)
        for sound, start in [*self.neighbours, (str(self.clip.audio), self.clip.start)]:
            at = round((start - self.start) * SAMPLE_RATE)
            part = load_samples(sound)[max(-at, 0) : len(whole) - at]
            whole[max(at, 0) :][: len(part)] = part
        return whole
