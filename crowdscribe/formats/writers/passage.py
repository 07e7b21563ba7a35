"""The one shape in which a finished transcript reaches the writers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

_MAX_NAME_BYTES = 200
_NOT_TEXT = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


class TimedWord(NamedTuple):
    text: str
    start: float  # seconds into the recording
    end: float
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """A clip and its transcript."""

    clip: str
    recording: str | None
    start: float
    end: float
    speaker: str | None
    language: str
    text: str  # the spoken form
    readable: str
    confidence: float | None = None
    words: Sequence[TimedWord] = ()
    unchecked: bool = False  # a machine's draft, in which no person has had a say

    @property
    def source(self) -> str:
        """What its times refer to. An imported clip has no recording, and is a file of its own."""
        return self.recording or self.clip


class ExportFile(NamedTuple):
    name: str  # may have folders, separated by /
    chunks: Iterable[bytes]


def text_file(name: str, lines: Iterable[str]) -> ExportFile:
    return ExportFile(name, _in_blocks(lines))


def _in_blocks(lines: Iterable[str], block_characters: int = 65_536) -> Iterable[bytes]:
    """A server spends as long on sending one line as on sending a thousand."""
    block, size = [], 0
    for line in lines:
        block.append(line)
        size += len(line)
        if size >= block_characters:
            yield "".join(block).encode()
            block, size = [], 0
    yield "".join(block).encode()


def evenly_timed(words: Sequence[str], seconds: float) -> list[tuple[float, float]]:
    """Where alignment is not possible, each word gets a share of the time by its length."""
    edges = list(accumulate((len(word) + 1 for word in words), initial=0))
    return [(seconds * a / edges[-1], seconds * b / edges[-1]) for a, b in pairwise(edges)]


def one_line(text: str) -> str:
    """Without line breaks, or the characters that XML forbids and a terminal acts on."""
    return _NOT_TEXT.sub(" ", text).strip()


def numbered_speaker(index: int) -> str:
    """What someone is called until they are named. `index` counts from 0."""
    return f"Speaker {index + 1}"


def file_stem(name: str) -> str:
    """A file's name on any system, however the recording or clip was called."""
    safe = re.sub(r'^\.|[\x00-\x1f<>:"/\\|?*]', "_", name)
    return safe.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore") or "_"


def identifier(name: str) -> str:
    """A name for tools that split their lines at spaces, and hand them to a shell."""
    return re.sub(r"^-|[^\w.-]", "_", file_stem(name))


class UniqueNames:
    """Keeps names apart after they were made safe, even on a disk that ignores case."""

    def __init__(self) -> None:
        self._times_seen: dict[str, int] = {}

    def take(self, name: str) -> str:
        key, unique = name.casefold(), name
        while unique.casefold() in self._times_seen:
            self._times_seen[key] += 1
            unique = f"{name}_{self._times_seen[key]}"
        self._times_seen[unique.casefold()] = 1
        return unique
