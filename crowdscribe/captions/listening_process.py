"""A listener in a process of its own, since pocketsphinx holds the interpreter while it works."""

import multiprocessing
import signal
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from crowdscribe.audio.samples import Samples, Seconds
from crowdscribe.engines.interface import Hearing
from crowdscribe.engines.sphinx.listener import Listener
from crowdscribe.engines.sphinx.model import SpeechModel


class ListenerProcess:
    """Its calls block, and raise EOFError or OSError if the process has died."""

    def __init__(self, model: SpeechModel) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=[far_end], daemon=True)
        self._process.start()
        far_end.close()
        self._pipe.send(replace(model))  # The copy leaves its caches behind.

    def hear(self, start: Seconds, samples: Samples) -> Hearing:
        return self._ask((start, samples))

    def finish(self) -> Hearing:
        return self._ask(None)

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _ask(self, block: tuple[Seconds, Samples] | None) -> Hearing:
        self._pipe.send(block)
        hearing: Hearing = self._pipe.recv()
        return hearing


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):  # However the parent ends, the pipe closes.
        listener = Listener(pipe.recv())
        while True:
            block = pipe.recv()
            pipe.send(listener.hear(*block) if block else listener.finish())
