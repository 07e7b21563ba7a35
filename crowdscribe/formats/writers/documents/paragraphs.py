"""Joins clips into the paragraphs that a reader expects."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from crowdscribe.formats.writers.marks import Entry, Mark, clock
from crowdscribe.formats.writers.passage import Passage, one_line
from crowdscribe.formats.writers.subtitles.breaks import ends_a_sentence, width

_LONG_PAUSE_SECONDS = 3
_LONG, _LONGEST = 500, 1000  # characters: a long one ends with its sentence, the longest anywhere


@dataclass
class Paragraph:
    """What one speaker says at a stretch."""

    first: Passage
    last: Passage
    pieces: list[tuple[str, str]] = field(default_factory=list)  # each text, with its language

    @property
    def recording(self) -> str | None:
        return self.first.recording

    @property
    def place(self) -> str:
        """Its time, or the name of an imported clip, which has none."""
        return clock(self.first.start) if self.recording else one_line(self.first.clip)

    @property
    def speaker(self) -> str:
        return one_line(self.first.speaker or "")

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)

    def add(self, passage: Passage) -> None:
        text = one_line(passage.readable)
        # Chinese and Japanese, whose characters are wide, have no space between sentences.
        spaced = bool(self.pieces) and width(self.text[-1] + text[0]) < 4
        self.pieces.append((" " * spaced + text, passage.language))
        self.last = passage

    def goes_on_with(self, passage: Passage) -> bool:
        last, text = self.last, self.text
        return (
            passage.recording is not None
            and (passage.recording, passage.speaker) == (last.recording, last.speaker)
            and passage.unchecked == last.unchecked
            and passage.start - last.end < _LONG_PAUSE_SECONDS
            and width(text) < (_LONG if ends_a_sentence(text, last.language) else _LONGEST)
        )


def paragraphs_of(entries: Iterable[Entry]) -> Iterator[Paragraph | Mark]:
    paragraph = None
    for entry in entries:
        if isinstance(entry, Passage) and not one_line(entry.readable):
            continue
        if paragraph and (isinstance(entry, Mark) or not paragraph.goes_on_with(entry)):
            yield paragraph
            paragraph = None
        if isinstance(entry, Mark):
            yield entry
        else:
            paragraph = paragraph or Paragraph(entry, entry)
            paragraph.add(entry)
    if paragraph:
        yield paragraph
