"""A listener in a process of its own, since an engine may hold the interpreter while it works."""

import multiprocessing
import signal
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from crowdscribe.audio.samples import Samples, Seconds
from crowdscribe.engines.interface import DraftingModel, PartialHypothesis


class ListenerProcess:
    """Its calls block, and raise EOFError or OSError if the process has died."""

    def __init__(self, model: DraftingModel) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=[far_end], daemon=True)
        self._process.start()
        far_end.close()
        self._pipe.send(model)

    def hear(self, start: Seconds, samples: Samples) -> PartialHypothesis:
        return self._ask("hear", start, samples)

    def steer(self, terms: Sequence[str]) -> None:
        self._ask("steer", list(terms))

    def finish(self) -> PartialHypothesis:
        return self._ask("finish")

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _ask(self, method: str, *arguments: object) -> PartialHypothesis:
        self._pipe.send((method, arguments))
        hypothesis: PartialHypothesis = self._pipe.recv()
        return hypothesis


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):  # However the parent ends, the pipe closes.
        listener = pipe.recv().listener()
        while True:
            method, arguments = pipe.recv()
            pipe.send(getattr(listener, method)(*arguments))
