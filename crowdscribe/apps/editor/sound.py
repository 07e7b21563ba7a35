"""A recording's sound and waveform for the editor. It is stored in parts, as a bucket needs."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from django.core.files.storage import default_storage

from crowdscribe.apps.common.storage import files_under, read_file, write_file
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.privacy.hiding import stretches_of
from crowdscribe.audio import long_playback
from crowdscribe.audio.files import stream_samples
from crowdscribe.audio.long_playback import FRAME_BYTES, PEAKS_A_SECOND
from crowdscribe.audio.samples import Samples
from crowdscribe.redaction.tone import MARGIN

PART_BYTES = 4000 * FRAME_BYTES
_TONE_PEAK = 80
_AROUND_A_CLIP = 0.1  # seconds, since covering a pause takes a little more

Span = tuple[float, float]


class Sound:
    """Unless it is the `original`, it has only what the clips have: no hidden stretch, no pause."""

    def __init__(self, recording: Recording, *, original: bool = True) -> None:
        self.recording, self.original = recording, original
        self._folder = recording.project.file_name("playback", str(recording.pk))

    def size(self) -> int | None:
        """In bytes. None until it has been made."""
        with suppress(FileNotFoundError):
            return int(read_file(f"{self._folder}/size"))
        return None

    def read(self, start: int, stop: int) -> bytes:
        """No further than the end of the part that it starts in."""
        number, within = divmod(start, PART_BYTES)
        part, offset = read_file(f"{self._folder}/{number}.mp3"), start - within
        if not self.original:
            part = long_playback.covered(part, offset, self._pauses(), tone=False)
            part = long_playback.covered(part, offset, self._hidden(), tone=True)
        return part[within : stop - offset]

    def parts(self, size: int) -> Iterator[bytes]:
        return (self.read(start, size) for start in range(0, size, PART_BYTES))

    def peaks(self) -> bytes:
        peaks = np.frombuffer(read_file(f"{self._folder}/peaks"), np.uint8).copy()
        if not self.original:
            for spans, height in (self._pauses(), 0), (self._hidden(), _TONE_PEAK):
                for start, end in spans:
                    peaks[int(start * PEAKS_A_SECOND) : int(end * PEAKS_A_SECOND) + 1] = height
        return peaks.tobytes()

    def make(self, report: Callable[[float], None]) -> None:
        recording, peaks, held, parts = self.recording, bytearray(), bytearray(), 0

        def noting_peaks(blocks: Iterator[Samples]) -> Iterator[Samples]:
            for block in blocks:
                peaks.extend(long_playback.peaks_of(block))
                report(min(len(peaks) / PEAKS_A_SECOND / (recording.seconds or 1), 1))
                yield block

        with recording.file.open("rb") as file:
            blocks = long_playback.levelled(stream_samples(file, recording.file_name))
            for frames in long_playback.mp3_frames(noting_peaks(blocks)):
                held += frames
                if len(held) > PART_BYTES:
                    write_file(f"{self._folder}/{parts}.mp3", bytes(held[:PART_BYTES]))
                    held, parts = held[PART_BYTES:], parts + 1
        write_file(f"{self._folder}/{parts}.mp3", bytes(held))
        write_file(f"{self._folder}/peaks", bytes(peaks))
        write_file(f"{self._folder}/size", b"%d" % (parts * PART_BYTES + len(held)))

    def stored_names(self) -> list[str]:
        return list(files_under(self._folder))

    def delete(self) -> None:
        for name in self.stored_names():
            default_storage.delete(name)

    def _hidden(self) -> list[Span]:
        return [
            (max(one.start - MARGIN, 0), one.end + MARGIN) for one in stretches_of(self.recording)
        ]

    def _pauses(self) -> list[Span]:
        clips = self.recording.clips.filter(replaced=False).order_by("start")
        pauses, reached = [], 0.0
        rows = clips.values_list("start", "end", "audio", "awaits_hiding")
        for start, end, audio, awaits_hiding in rows:
            if awaits_hiding or not audio:
                pauses.append((start, end))
            if start - _AROUND_A_CLIP > reached:
                pauses.append((reached, start - _AROUND_A_CLIP))
            reached = max(reached, end + _AROUND_A_CLIP)
        return [*pauses, (reached, (self.recording.seconds or 0) + 1)]
