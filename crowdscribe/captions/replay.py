"""Feeds a finished event to a captioner as it happened: nothing is seen ahead of the clock."""

import heapq
import math
from collections.abc import Iterable, Iterator

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.captioner import TICK, Captioner, Update
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.engines.interface import PartialHypothesis


def replay(
    captioner: Captioner,
    typed: Iterable[TypedWord],
    hypotheses: Iterable[PartialHypothesis] = (),
    tick: Seconds = TICK,
) -> Iterator[tuple[Seconds, Update]]:
    """Each update with its time, until everything is fixed."""
    news: Iterator[TypedWord | PartialHypothesis] = heapq.merge(
        sorted(typed, key=_time), hypotheses, key=_time
    )
    coming, ticks, idle = next(news, None), 0, True
    while coming or not idle:
        ticks = max(ticks + 1, math.ceil(_time(coming) / tick) if coming and idle else 0)
        while coming and _time(coming) <= ticks * tick:
            if isinstance(coming, TypedWord):
                captioner.add(coming)
            else:
                captioner.hear(coming)
            coming = next(news, None)
        yield ticks * tick, captioner.update(ticks * tick)
        idle = captioner.idle


def fixed_words(updates: Iterable[tuple[Seconds, Update]]) -> list[CaptionWord]:
    return [word for _, update in updates for word in update.fixed]


def _time(news: TypedWord | PartialHypothesis) -> Seconds:
    return news.time if isinstance(news, TypedWord) else news.heard_until
