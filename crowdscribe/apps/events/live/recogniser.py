"""Fetches an event's recogniser, keeps it running, and keeps it current."""

import asyncio
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.events.live.sound import CATCH_UP, Block, end_of, take_joined
from crowdscribe.audio.samples import Seconds
from crowdscribe.engines.interface import DraftingModel, PartialHypothesis
from crowdscribe.engines.listener_process import ListenerProcess
from crowdscribe.errors import InputError

logger = logging.getLogger(__name__)

_SILENCE_ENDS_SPEECH: Seconds = 3  # with no block for this long, the last words are settled
_BEFORE_RESTART: Seconds = 5
_TRIES_TO_LOAD = 2
_SLOW: Seconds = 2.5  # of sound waiting, at which the host is told
_MOST_WAITING: Seconds = 8  # and beyond which the oldest is dropped
_TOLD_FOR: Seconds = 15


class LiveRecogniser:
    """It tries each of `drafters` in turn. While it has none at work, the typists carry on."""

    def __init__(
        self, drafters: Sequence[Drafter], tell: Callable[[PartialHypothesis], None]
    ) -> None:
        self._drafters, self._tell = deque(drafters), tell
        self._blocks: deque[Block] = deque()
        self._arrival = asyncio.Event()
        self._in_speech = False
        self._in_hand: Seconds = 0
        self._downloaded: float | None = None
        self._slow_at = self._skipped_at = -math.inf
        self.skipped: Seconds = 0
        self._problem = ""
        self.terms: Sequence[str] = ()
        self.state = "starting" if drafters else "off"

    @property
    def is_neural(self) -> bool:
        return bool(self._drafters) and not self._drafters[0].is_sphinx

    @property
    def behind(self) -> Seconds:
        return self._in_hand + self._waiting()

    def add(self, block: Block) -> None:
        self._blocks.append(block)
        self._drop_beyond(CATCH_UP)
        self._arrival.set()

    def report(self) -> dict[str, Any]:
        since = time.monotonic() - _TOLD_FOR
        return {
            "state": self.state,
            "model": self._drafters[0].name if self._drafters else "",
            "downloaded": self._downloaded,
            "strain": "skipping" if self._skipped_at > since else "slow" * (self._slow_at > since),
            "skipped": round(self.skipped),
            "problem": self._problem,
        }

    async def run(self, over: Callable[[], bool]) -> None:
        while self._drafters:
            try:
                await self._keep_running(await self._fetch(self._drafters[0]), over)
                return
            except (InputError, OSError) as error:
                name = self._drafters.popleft().name
                logger.warning("%s cannot listen to an event: %s", name, error)
                cause = error if isinstance(error, InputError) else "Its files cannot be read."
                self._problem = self._problem or f"{name} cannot listen. {cause}"
        self.state = "off"

    async def _fetch(self, drafter: Drafter) -> DraftingModel:
        """In a thread that does not hold up the site's stopping, since it may take many minutes."""
        self.state, fetched = "starting", Future[DraftingModel]()
        fetched.set_running_or_notify_cancel()

        def show(arrived: int, size: int) -> None:
            self.state, self._downloaded = "downloading", arrived / size

        def fetch() -> None:
            try:
                fetched.set_result(drafter.model(None, show))
            except Exception as error:
                fetched.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        model = await asyncio.wrap_future(fetched)
        if not model.can_recognise:
            raise InputError("It has no language model.")
        self.state = "starting"
        return model

    async def _keep_running(self, model: DraftingModel, over: Callable[[], bool]) -> None:
        failures = 0
        while not over():
            try:
                process = await asyncio.to_thread(ListenerProcess, model)
                try:
                    await asyncio.to_thread(process.finish)  # Its answer means that it has loaded.
                    self.state, failures = "listening", 0
                    await self._listen(process, over)
                finally:
                    process.close()
            except (EOFError, OSError) as error:
                failures += self.state != "listening"
                if failures == _TRIES_TO_LOAD:
                    raise InputError("It does not load: the server's log says why.") from error
                logger.warning("The recogniser stopped, and will be started again: %r", error)
                self.state, self._in_hand = "failed", 0
                await asyncio.sleep(_BEFORE_RESTART)

    async def _listen(self, process: ListenerProcess, over: Callable[[], bool]) -> None:
        steered: Sequence[str] = ()
        most = CATCH_UP  # What waited for it to start is heard, so long as the backlog halves.
        while self._blocks or self._in_speech or not over():  # The last words are heard out.
            self._arrival.clear()
            if self.terms != steered:
                await asyncio.to_thread(process.steer, steered := self.terms)
            if self._blocks:
                self._shed(most)
                block = take_joined(self._blocks)
                self._in_speech, self._in_hand = True, end_of(block) - block[0]
                self._tell(await asyncio.to_thread(process.hear, *block))
                most, self._in_hand = max(self.behind / 2, _MOST_WAITING), 0
                continue
            try:
                await asyncio.wait_for(self._arrival.wait(), _SILENCE_ENDS_SPEECH)
            except TimeoutError:
                if self._in_speech:
                    self._in_speech = False
                    self._tell(await asyncio.to_thread(process.finish))

    def _shed(self, most: Seconds) -> None:
        if self._waiting() > _SLOW:
            self._slow_at = time.monotonic()
        if dropped := self._drop_beyond(most):
            self.skipped += dropped
            self._skipped_at = time.monotonic()

    def _waiting(self) -> Seconds:
        return end_of(self._blocks[-1]) - self._blocks[0][0] if self._blocks else 0

    def _drop_beyond(self, most: Seconds) -> Seconds:
        dropped = 0.0
        while self._waiting() > most:
            block = self._blocks.popleft()
            dropped += end_of(block) - block[0]
        return dropped
