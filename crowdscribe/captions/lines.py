"""Groups caption words into lines that are easy to read."""

from collections.abc import Iterable
from itertools import pairwise

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.words import CaptionWord
from crowdscribe.formats.writers.subtitles.files import Cue
from crowdscribe.formats.writers.subtitles.lines import LINE_LENGTH, LINES_PER_CUE
from crowdscribe.text.words import join_words

_PAUSE: Seconds = 0.7  # a longer one always ends a line
_LONGEST: Seconds = 7
_SHORTEST: Seconds = 1
_MOST_CHARACTERS = LINES_PER_CUE * (LINE_LENGTH - 4)


def follows_pause(previous: CaptionWord, word: CaptionWord) -> bool:
    return word.start - previous.end > _PAUSE


def as_cues(words: Iterable[CaptionWord]) -> list[Cue]:
    """Cues are in order and never overlap. One that is brief stays up while there is room."""
    lines: list[list[CaptionWord]] = [[]]
    for word in words:
        line = lines[-1]
        if line and follows_pause(line[-1], word):
            lines.append([])
        elif line and _is_too_long([*line, word]):
            cut = _widest_gap([*line, word])
            lines[-1:] = [line[:cut], line[cut:]]
        lines[-1].append(word)
    cues: list[Cue] = []
    starts = [line[0].start for line in lines if line]
    for line, following in zip(filter(None, lines), [*starts[1:], float("inf")], strict=False):
        start = max(line[0].start, cues[-1].end if cues else 0)
        end = max(min(max(line[-1].end, start + _SHORTEST), following), start + 0.01)
        cues.append(Cue(round(start, 2), round(end, 2), join_words(word.word for word in line)))
    return cues


def _is_too_long(line: list[CaptionWord]) -> bool:
    length = len(join_words(word.word for word in line))
    return length > _MOST_CHARACTERS or line[-1].end - line[0].start > _LONGEST


def _widest_gap(line: list[CaptionWord]) -> int:
    """The index of the word after it, in the second half of the line."""
    gaps = [(b.start - a.end, place) for place, (a, b) in enumerate(pairwise(line), 1)]
    return max(gaps[len(gaps) // 2 :])[1]
