"""A room's corrections, and all else that decides how its words are written."""

from collections.abc import Collection, Iterable
from typing import Any

from crowdscribe.apps.events.live.store import Wording
from crowdscribe.apps.events.live.typists import Roster
from crowdscribe.apps.events.models import Mended
from crowdscribe.captions.corrections import Corrections

_REPORTED = 8  # the latest corrections, and names


class Mending:
    def __init__(self, rows: Iterable[Mended], wording: Wording, language: str) -> None:
        self._rows, self._language = list(rows), language
        self.wording = wording
        self.corrections = Corrections([], language)
        self.stale = True
        self.took_back = False  # something that pages may have further up

    @property
    def terms(self) -> tuple[str, ...]:
        return (*self.wording.terms, *self.corrections.names)

    def add(self, row: Mended) -> None:
        self._rows.append(row)
        self.stale = True

    def follow(self, wording: Wording, removed: Collection[int]) -> None:
        kept = [row for row in self._rows if row.typist_id not in removed]
        self.took_back |= len(kept) < len(self._rows) or wording.hidden != self.wording.hidden
        self.stale |= self.took_back or wording.terms != self.wording.terms
        self._rows, self.wording = kept, wording

    def renew(self) -> None:
        """It blocks, since every correction is read again."""
        self.stale, rows = False, self._rows[:]
        made = (row.correction for row in rows)
        self.corrections = Corrections(made, self._language, self.wording.terms)

    def report(self, roster: Roster) -> dict[str, Any]:
        latest = [
            {"name": roster[row.typist_id].name, "heard": row.heard, "text": row.text}
            for row in reversed(self._rows[-_REPORTED:])
        ]
        return {"corrections": latest, "names": self.corrections.names[-_REPORTED:]}
