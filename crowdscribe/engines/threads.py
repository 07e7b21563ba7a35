"""Spreading clips over a machine's cores, where a model's recogniser can be shared."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from crowdscribe.engines.interface import DraftingModel
from crowdscribe.engines.neural.model import NeuralModel

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # Each holds a clip's activations, and all share one interpreter.
_AHEAD = 3  # items for each thread, so that a long clip does not leave the others idle


def threads_for(model: DraftingModel) -> int:
    if not isinstance(model, NeuralModel):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """As `map`: lazy, in order, and an item that fails comes after the results before it."""
    if threads == 1:
        yield from map(work, items)
        return
    pool, rest = ThreadPoolExecutor(threads), iter(items)
    pending: deque[Future[Result]] = deque()
    try:
        while True:
            while pending and (pending[0].done() or len(pending) >= threads * _AHEAD):
                yield pending.popleft().result()
            try:
                pending.append(pool.submit(work, next(rest)))
            except Exception as end:
                yield from (one.result() for one in pending)
                if isinstance(end, StopIteration):
                    return
                raise
    finally:
        pool.shutdown(cancel_futures=True)
