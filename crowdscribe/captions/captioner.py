"""What every method of captioning offers."""

from typing import Any, NamedTuple, Protocol

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.engines.interface import PartialHypothesis

TICK: Seconds = 0.25  # between updates, live and in a replay alike


class Update(NamedTuple):
    """`fixed` follows all that was fixed before. `provisional` replaces the last update's."""

    fixed: list[CaptionWord]
    provisional: list[CaptionWord]


class Captioner(Protocol):
    @property
    def idle(self) -> bool:
        """No word is waiting to be fixed."""

    def add(self, typed: TypedWord) -> None:
        """Each typist's words come in the order in which they were typed."""

    def hear(self, hypothesis: PartialHypothesis) -> None: ...

    def forget(self, worker: str) -> None:
        """Drop this typist's words that are not yet fixed."""

    def update(self, now: Seconds) -> Update:
        """At infinity, everything is fixed."""

    def state(self) -> dict[str, Any]:
        """JSON, whose size does not grow with the event."""

    def restore(self, state: dict[str, Any]) -> None: ...
