"""The one place where what was hidden is kept.

A column that differs from what hiding put there has been written since, and is its own original.
So whoever writes a column need not know of this.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.apps.privacy.models import Original
from crowdscribe.formats.draft import Draft

DRAFT, TIMING = "draft", "timing"


class Cell(NamedTuple):
    column: str
    row: int


class Originals:
    """Some rows' originals. `owner` has the project, and the clip or recording they go with."""

    def __init__(self, rows: Iterable[Original], **owner: Any) -> None:
        self._rows = {Cell(row.column, row.row): row for row in rows}
        self._owner = owner

    def __bool__(self) -> bool:
        return bool(self._rows)

    def behind(self, cell: Cell, stored: str) -> Any:
        """None if `stored` is not what hiding put there."""
        row = self._rows.get(cell)
        return row.value if row and row.digest == content_key(stored) else None

    def text(self, cell: Cell, stored: str) -> str:
        original: str | None = self.behind(cell, stored)
        return stored if original is None else original

    def keep(self, cell: Cell, original: Any, stored: str) -> None:
        row = self._rows.get(cell)
        if original is None or original == stored:
            if row:
                self._rows.pop(cell).delete()
        elif not row or (row.value, row.digest) != (original, content_key(stored)):
            values = {"value": original, "digest": content_key(stored), **self._owner}
            self._rows[cell], _ = Original.objects.update_or_create(values, **cell._asdict())

    def draft(self, clip: Clip) -> Draft | None:
        if not hasattr(clip, "draft"):
            return None
        return Draft.from_json(
            self.behind(Cell(DRAFT, clip.pk), clip.draft.text) or clip.draft.detail
        )


def originals_of(clip: Clip) -> Originals:
    return Originals(clip.originals.all(), project_id=clip.project_id, clip=clip)


def original_draft(clip: Clip) -> Draft | None:
    return originals_of(clip).draft(clip)
