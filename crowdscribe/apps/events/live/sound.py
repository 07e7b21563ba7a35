"""An event's sound, in blocks: from the host or a recording, and into the storage."""

import asyncio
import logging
import struct
from collections import deque
from collections.abc import AsyncIterator, Callable
from itertools import dropwhile

import numpy as np
from django.db import connection

from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.events.kept_sound import store_piece
from crowdscribe.apps.events.models import Event
from crowdscribe.apps.jobs.outages import missing_service
from crowdscribe.apps.privacy.hiding import stretches_of, toned
from crowdscribe.apps.privacy.models import Stretch
from crowdscribe.audio.files import stream_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.engines.streams import in_blocks
from crowdscribe.errors import InputError

logger = logging.getLogger(__name__)

CATCH_UP: Seconds = 60  # the most sound that may wait for the recogniser
_STAMP = struct.Struct("<d")
_SHORTEST_BLOCK, _LONGEST_BLOCK = SAMPLE_RATE // 10, SAMPLE_RATE
_BREAK: Seconds = 0.02  # a block this far from the last one's end does not continue it
PIECE: Seconds = 10  # of kept sound, stored at a time

Block = tuple[Seconds, Samples]


def read_block(frame: bytes) -> Block:
    """A host's frame is the server's time of its start, then 16-bit samples."""
    samples = np.frombuffer(frame, "<i2", offset=_STAMP.size)
    if not _SHORTEST_BLOCK <= len(samples) <= _LONGEST_BLOCK:
        raise ValueError("a block of sound has the wrong length")
    return _STAMP.unpack_from(frame)[0], samples


def end_of(block: Block) -> Seconds:
    return block[0] + len(block[1]) / SAMPLE_RATE


def take_joined(blocks: deque[Block]) -> Block:
    """Takes off the first, with all that continue it."""
    run = [blocks.popleft()]
    while blocks and abs(blocks[0][0] - end_of(run[-1])) < _BREAK:
        run.append(blocks.popleft())
    return run[0][0], np.concatenate([samples for _, samples in run])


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
            await asyncio.sleep(end_of(block) - clock())
            yield block[0], toned(block[1], block[0], hidden)


class SoundKeeper:
    """Sound waits here while the storage does not answer."""

    def __init__(self, event: Event) -> None:
        self._project, self._event_id = event.project, event.pk
        self.blocks: deque[Block] = deque()
        self.failing = False

    async def store(self, before: Seconds) -> None:
        """All that it has, if that began before this time."""
        while self.blocks and self.blocks[0][0] < before:
            piece = take_joined(self.blocks)
            try:
                await asyncio.to_thread(store_piece, self._project, self._event_id, *piece)
            except Exception as error:
                if not self.failing:
                    cause = missing_service(error) or repr(error)
                    logger.warning("Event %s cannot store its sound: %s", self._event_id, cause)
                self.blocks.appendleft(piece)
                self.failing = True
                return
            self.failing = False
