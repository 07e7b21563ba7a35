"""Writes transcripts as text files: in lines for programs, and in paragraphs for people."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from crowdscribe.formats.writers.documents.paragraphs import paragraphs_of
from crowdscribe.formats.writers.marks import Entry, Mark
from crowdscribe.formats.writers.passage import one_line


def plain_text_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """A line for each clip, under its recording's name, with the speaker's where that changes."""
    for number, (recording, own) in enumerate(groupby(entries, lambda one: one.recording)):
        yield ("\n" if number else "") + (f"{one_line(recording)}\n\n" if recording else "")
        speaker = None
        for entry in own:
            if isinstance(entry, Mark):
                yield one_line(f"[{entry}]") + "\n"
                speaker = None
            elif entry.readable.strip():
                label = f"{entry.speaker}: " if entry.speaker not in (speaker, None) else ""
                yield one_line(label + entry.readable) + "\n"
                speaker = entry.speaker


def paragraph_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """Each paragraph is one line, `[0:12] Ana: …`, with an empty one between."""
    for number, line in enumerate(_blocks(entries)):
        yield ("\n" if number else "") + line + "\n"


def _blocks(entries: Iterable[Entry]) -> Iterator[str]:
    for recording, blocks in groupby(paragraphs_of(entries), lambda block: block.recording):
        if recording:
            yield one_line(recording)
        for block in blocks:
            if isinstance(block, Mark):
                yield one_line(f"[{block}]")
            else:
                label = f"{block.speaker}: " if block.speaker else ""
                yield f"[{block.place}] {label}{block.text}"
