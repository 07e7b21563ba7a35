"""An event's sound: from the host or a recording, to the typists and the recogniser."""

import asyncio
import logging
import struct
from collections import deque
from collections.abc import AsyncIterator, Callable
from itertools import dropwhile

import numpy as np
from django.db import connection

from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.privacy.hiding import stretches_of, toned
from crowdscribe.apps.privacy.models import Stretch
from crowdscribe.audio.files import stream_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.engines.interface import PartialHypothesis, SpeechModel
from crowdscribe.engines.listener_process import ListenerProcess
from crowdscribe.engines.streams import in_blocks
from crowdscribe.errors import InputError

logger = logging.getLogger(__name__)

CATCH_UP: Seconds = 60  # the most sound that may wait for the recogniser
_STAMP = struct.Struct("<d")
_SHORTEST_BLOCK, _LONGEST_BLOCK = SAMPLE_RATE // 10, SAMPLE_RATE
_SILENCE_ENDS_SPEECH: Seconds = 3  # with no block for this long, the last words are settled
_BEFORE_RESTART: Seconds = 5

Block = tuple[Seconds, Samples]


def read_block(frame: bytes) -> Block:
    """A host's frame is the server's time of its start, then 16-bit samples."""
    samples = np.frombuffer(frame, "<i2", offset=_STAMP.size)
    if not _SHORTEST_BLOCK <= len(samples) <= _LONGEST_BLOCK:
        raise ValueError("a block of sound has the wrong length")
    return _STAMP.unpack_from(frame)[0], samples


def _hidden_in(recording: Recording) -> list[Stretch]:
    try:
        if recording.clips.filter(awaits_hiding=True, replaced=False).exists():
            raise InputError("it has yet to be searched for hidden names")
        return list(stretches_of(recording))
    finally:
        connection.close()  # This thread is borrowed.


async def play(
    recording: Recording, after: Seconds, clock: Callable[[], Seconds]
) -> AsyncIterator[Block]:
    """Each block comes when its end is due."""
    with await asyncio.to_thread(recording.file.open) as file:
        blocks = in_blocks(stream_samples(file, recording.file_name, allow_silence=True))
        wanted = dropwhile(lambda block: block[0] < after, blocks)
        hidden = await asyncio.to_thread(_hidden_in, recording)
        while block := await asyncio.to_thread(next, wanted, None):
            await asyncio.sleep(block[0] + len(block[1]) / SAMPLE_RATE - clock())
            yield block[0], toned(block[1], block[0], hidden)


class LiveRecogniser:
    """Keeps a recogniser running. If it fails or falls behind, the typists carry on alone."""

    def __init__(self, model: SpeechModel, tell: Callable[[PartialHypothesis], None]) -> None:
        self._model, self._tell = model, tell
        self._blocks: deque[Block] = deque()
        self._arrival = asyncio.Event()
        self._in_speech = False
        self.state = "starting"

    @property
    def behind(self) -> Seconds:
        return self._blocks[-1][0] - self._blocks[0][0] if self._blocks else 0

    def add(self, block: Block) -> None:
        self._blocks.append(block)
        while self.behind > CATCH_UP:
            self._blocks.popleft()
        self._arrival.set()

    async def run(self, over: Callable[[], bool]) -> None:
        while not over():
            try:
                process = await asyncio.to_thread(ListenerProcess, self._model)
                try:
                    await self._listen(process, over)
                finally:
                    process.close()
            except (EOFError, OSError) as error:
                logger.warning("The recogniser stopped, and will be started again: %r", error)
                self.state = "failed"
                await asyncio.sleep(_BEFORE_RESTART)

    async def _listen(self, process: ListenerProcess, over: Callable[[], bool]) -> None:
        await asyncio.to_thread(process.finish)
        self.state = "listening"
        while not over():
            while self._blocks:
                self._in_speech = True
                self._tell(await asyncio.to_thread(process.hear, *self._blocks.popleft()))
            self._arrival.clear()
            try:
                await asyncio.wait_for(self._arrival.wait(), _SILENCE_ENDS_SPEECH)
            except TimeoutError:
                if self._in_speech:
                    self._in_speech = False
                    self._tell(await asyncio.to_thread(process.finish))
