"""The limits that bound the work of one update, for files and live events alike."""

from collections import deque

from crowdscribe.audio.samples import Seconds

MAX_TYPISTS = 50
MAX_EVENT_SECONDS = 12 * 3600
MAX_WORD_CHARACTERS = 60
MAX_BURST_WORDS, BURST_SECONDS = 80, 10  # from one typist: well above a stenographer's pace


class Burst:
    """Counts one typist's latest words."""

    def __init__(self) -> None:
        self._times: deque[Seconds] = deque(maxlen=MAX_BURST_WORDS)

    def allows(self, time: Seconds) -> bool:
        if len(self._times) == MAX_BURST_WORDS and time - self._times[0] < BURST_SECONDS:
            return False
        self._times.append(time)
        return True
