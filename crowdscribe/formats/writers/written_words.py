"""Gives the readable text the times of the spoken words."""

from itertools import pairwise

from crowdscribe.formats.writers.passage import Passage, TimedWord
from crowdscribe.text.normalise import typed_pieces


def written_words(passage: Passage) -> list[TimedWord]:
    """The text in the shortest stretches that have a time: "1898," is three spoken words.

    End to end they are the whole text, so each keeps the spaces and any tag that follow it.
    """
    text, words = passage.readable, passage.words
    if not words:
        return []
    pieces = typed_pieces(text, passage.language)
    total = sum(len(piece.words) for piece in pieces)
    edges = [(0, 0)]  # where each stretch starts, in the text and among the words
    searched = spoken = 0
    for piece in pieces:
        opening = piece.typed.split()[0]
        if (offset := text.find(opening, searched)) >= 0:
            searched = offset + len(opening)
            if (word := spoken * len(words) // total) > edges[-1][1]:
                edges.append((offset, word))
        spoken += len(piece.words)
    written = []
    for (offset, word), (end, after) in pairwise([*edges, (len(text), len(words))]):
        own = words[word:after]
        least = min((one.confidence for one in own if one.confidence is not None), default=None)
        written.append(TimedWord(text[offset:end], own[0].start, own[-1].end, least))
    return written
