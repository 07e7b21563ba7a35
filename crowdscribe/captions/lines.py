"""Groups caption words into lines that are easy to read."""

from collections.abc import Iterable
from itertools import pairwise

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.words import CaptionWord
from crowdscribe.formats.writers.subtitles.files import Cue
from crowdscribe.formats.writers.subtitles.lines import LINE_LENGTH, LINES_PER_CUE
from crowdscribe.text.spelling import closing_mark, ends_sentence
from crowdscribe.text.words import join_words

_PAUSE: Seconds = 0.7  # a longer one always ends a line
_LONGEST: Seconds = 7
_SHORTEST: Seconds = 1
_MOST_CHARACTERS = LINES_PER_CUE * (LINE_LENGTH - 4)


def follows_pause(previous: CaptionWord, word: CaptionWord) -> bool:
    return word.start - previous.end > _PAUSE


def shown_text(words: Iterable[CaptionWord]) -> str:
    return join_words(filter(None, (word.shown for word in words)))


def as_cues(words: Iterable[CaptionWord]) -> list[Cue]:
    return [cue for cue, _ in cues_with_words(words)]


def cues_with_words(words: Iterable[CaptionWord]) -> list[tuple[Cue, list[CaptionWord]]]:
    """Cues are in order and never overlap. One that is brief stays up while there is room."""
    lines: list[list[CaptionWord]] = [[]]
    for word in words:
        line = lines[-1]
        if line and word.shown and follows_pause(line[-1], word):
            lines.append([])
        elif line and word.shown and _is_too_long([*line, word]):
            cut = _best_break([*line, word])
            lines[-1:] = [line[:cut], line[cut:]]
        lines[-1].append(word)
    lines = [line for line in lines if shown_text(line)]
    cues: list[Cue] = []
    starts = [line[0].start for line in lines]
    for line, following in zip(lines, [*starts[1:], float("inf")], strict=False):
        start = max(line[0].start, cues[-1].end if cues else 0)
        end = max(min(max(line[-1].end, start + _SHORTEST), following), start + 0.01)
        cues.append(Cue(round(start, 2), round(end, 2), shown_text(line)))
    return list(zip(cues, lines, strict=True))


def _is_too_long(line: list[CaptionWord]) -> bool:
    return len(shown_text(line)) > _MOST_CHARACTERS or line[-1].end - line[0].start > _LONGEST


def _best_break(line: list[CaptionWord]) -> int:
    """The index of the word after it, in the second half: at a mark, or else the widest gap."""
    gaps = [
        (bool(b.shown), ends_sentence(a.shown), bool(closing_mark(a.shown)), b.start - a.end, place)
        for place, (a, b) in enumerate(pairwise(line), 1)
    ]
    return max(gaps[len(gaps) // 2 :])[-1]
