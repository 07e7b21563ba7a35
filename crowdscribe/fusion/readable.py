"""The consensus with the case and punctuation that its transcribers gave."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count, pairwise

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from crowdscribe.fusion.align.ballots import AlignedClip
from crowdscribe.text.equivalence.respelling import Respelling
from crowdscribe.text.normalise import Piece, spoken_words, typed_pieces
from crowdscribe.text.spelling import joined_pieces
from crowdscribe.text.tags import TAG, is_tag
from crowdscribe.text.words import is_unspaced, join_words

_PUNCTUATION = re.compile(r"[.,;:!?¿¡…。、，！？；：،؟।]")
_CLOSING = re.compile(r"[.,;:!?…。、，！？；：،؟।”»\")]+$")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_SENTENCE_ENDS = ".!?…"


class _Typing(dict[int, dict[int, Piece]]):
    """Each answer's pieces by the slot of their first word, read only when they are wanted."""

    def __init__(self, clip: AlignedClip) -> None:
        self._clip = clip
        self.ranked = _most_careful_first(clip)

    def __missing__(self, row: int) -> dict[int, Piece]:
        pieces = typed_pieces(self._clip.answers[row].text, self._clip.language, tags=True)
        slots = list(compress(count(), self._clip.rows[row]))
        if (changes := self._clip.respellings[row]) or len(pieces) < len(slots):
            slots = [slots[place] for place in _places(pieces, changes)]
        self[row] = by_slot = dict(zip(slots, pieces, strict=True))
        return by_slot

    def spellings(self, slot: int, words: tuple[str, ...], at: int) -> Iterator[tuple[int, Piece]]:
        """The answers that typed the words from `at` on in this slot, the most careful first."""
        for row in self.ranked:
            piece = self[row].get(slot) if self._clip.rows[row][slot] == words[at] else None
            if piece and piece.words == words[at : at + len(piece.words)]:
                yield row, piece

    def capital_only_opened_a_sentence(self, row: int, slot: int, word: str) -> bool:
        """It is no name if someone else who uses capitals gave it none."""
        pieces = self[row]
        before = next((pieces[at] for at in range(slot - 1, -1, -1) if at in pieces), None)
        if word.partition("'")[0] == "i" or (before and not _ends_a_sentence(before)):
            return False
        return any(
            piece.typed[0].islower() and not self._clip.answers[other].text.islower()
            for other, piece in self.spellings(slot, (word,), 0)
        )


def _places(pieces: list[Piece], changes: list[Respelling]) -> Iterator[int]:
    """Each piece's first word among the respelled ones.

    A piece that was respelled gives only its closing mark, so it goes where it ends.
    """
    ends = list(accumulate(len(piece.words) for piece in pieces))
    moved: list[int] = []
    changed: set[int] = set()
    shift = 0
    for start, stop, words in [*changes, Respelling(ends[-1], ends[-1], ())]:
        moved += range(len(moved) + shift, start + shift)
        shift += len(words) - (stop - start)
        moved += [stop + shift - 1] * (stop - start)
        changed.update(range(start, stop))
    for start, stop in pairwise([0, *ends]):
        yield moved[start if changed.isdisjoint(range(start, stop)) else stop - 1]


def readable_text(clip: AlignedClip, winners: Sequence[str]) -> str:
    """`winners` has a word or "" for each slot. The text reads as exactly those words."""
    typing = _Typing(clip)
    if clip.rows[typing.ranked[0]] == winners and not clip.respellings[typing.ranked[0]]:
        pieces = list(typing[typing.ranked[0]].values())
        if ":" not in clip.answers[typing.ranked[0]].text:  # So it has lost no label.
            return joined_pieces(pieces)
    else:
        pieces = _chosen_pieces(typing, winners)
    # Pieces from several people may read otherwise together, as "$3" and "billion" do.
    words = list(filter(None, winners))
    for text in map(joined_pieces, (pieces, map(_spelt_out, pieces))):
        if spoken_words(text, clip.language, tags=True) == words:
            return text
    return join_words(words)


def _spelt_out(piece: Piece) -> Piece:
    letters = "".join(filter(str.isalpha, piece.typed.lower()))
    if is_tag(piece.words[0]) or letters == "".join(piece.words).replace("'", ""):
        return piece._replace(typed=piece.typed.replace(":", ","))  # It could now make a label.
    return _with_closing_of(piece, piece._replace(typed=join_words(piece.words)))


def _chosen_pieces(typing: _Typing, winners: Sequence[str]) -> list[Piece]:
    """One careful answer sets the style, since quotes and capitals only make sense together. Where
    it was outvoted, the next most careful one that has the words gives their spelling.
    """
    style = typing[typing.ranked[0]]
    words = tuple(filter(None, winners))
    last_styled = max(style, default=None)
    chosen: list[Piece] = []
    position, covered = -1, 0  # in `words`
    at_a_seam = False  # between two people's typing
    for slot, word in enumerate(winners):
        own = style.get(slot)
        if not word:
            if own and chosen:
                chosen[-1] = _with_closing_of(own, chosen[-1])
            at_a_seam |= own is not None
            continue
        position += 1
        if position < covered:
            continue
        follows = at_a_seam
        if own and own.words == words[position : position + len(own.words)]:
            row, piece, at_a_seam = typing.ranked[0], own, False
            if slot == last_styled and position + len(own.words) < len(words):
                piece = own._replace(typed=own.typed.removesuffix(_closing(own)))
        else:
            plain = (0, Piece(word, (word,), not is_unspaced(word)))
            row, piece = next(typing.spellings(slot, words, position), plain)
            piece, at_a_seam = _with_closing_of(own, _without_shouting(piece)), True
        if chosen and (follows or at_a_seam):
            if _ends_a_sentence(chosen[-1]):
                piece = _capitalised(piece)
            elif piece.typed[0].isupper() and typing.capital_only_opened_a_sentence(
                row, slot, word
            ):
                piece = piece._replace(typed=piece.typed[0].lower() + piece.typed[1:])
        chosen.append(piece)
        covered += len(piece.words)
    return _with_ends_of(list(style.values()), chosen)


def _most_careful_first(clip: AlignedClip) -> list[int]:
    """Answers with capitals and punctuation, and among those the one most like the others."""
    texts = [answer.text.strip() for answer in clip.answers]
    usual = len(clip.words[0])
    care = [
        (-1 if text.isupper() else text != text.lower())
        + (_PUNCTUATION.search(text) is not None)
        - 3 * (not 0.7 * usual <= len(words) <= 1.3 * usual + 1)
        for text, words in zip(texts, clip.words, strict=True)
    ]
    for row in _odd_digits(texts, clip.words) if _NUMBER.search("".join(texts)) else ():
        care[row] -= 3
    most = max(care)
    careful = [text for text, level in zip(texts, care, strict=True) if level == most][:9]
    summed = cdist(careful, careful, scorer=Levenshtein.distance).sum(axis=1).tolist()
    distances = dict(zip(careful, summed, strict=True))
    return sorted(range(len(texts)), key=lambda row: (-care[row], distances.get(texts[row], 1e9)))


def _odd_digits(texts: list[str], words: list[list[str]]) -> Iterator[int]:
    """The answers outvoted on how the same words divide into numbers: "20 5" against "25"."""
    counts = [len(_NUMBER.findall(text)) for text in texts]
    if len(set(counts) - {0}) > 1:
        votes = Counter((tuple(own), n) for own, n in zip(words, counts, strict=True))
        for row, (own, mine) in enumerate(zip(map(tuple, words), counts, strict=True)):
            if mine and any(votes[own, other] > votes[own, mine] for other in set(counts) - {0}):
                yield row


def _without_shouting(piece: Piece) -> Piece:
    shouted = piece.typed.isupper() and len(piece.typed) > 5
    return piece._replace(typed=piece.typed.lower()) if shouted else piece


def _capitalised(piece: Piece) -> Piece:
    return piece._replace(typed=piece.typed[0].title() + piece.typed[1:])


def _ends_a_sentence(piece: Piece) -> bool:
    return piece.typed[-1] in _SENTENCE_ENDS and _is_spelt_out(piece)


def _is_spelt_out(piece: Piece) -> bool:
    """If not, as in "Mr." or "a.m.", a full stop after it may end no sentence."""
    if is_tag(piece.words[0]) or piece.typed.rstrip(_SENTENCE_ENDS)[-1:].isdigit():
        return True
    return piece.typed.rstrip(_SENTENCE_ENDS).lower().endswith(piece.words[-1]) and (
        len(piece.words[-1]) > 1 or len(piece.words) == 1
    )


def _with_closing_of(outvoted: Piece | None, piece: Piece) -> Piece:
    """`piece`, with the punctuation that followed a word which lost the vote."""
    if not outvoted or not (closing := _closing(outvoted)) or _closing(piece):
        return piece
    closing = closing if _is_spelt_out(outvoted) else closing.lstrip(".")
    return piece._replace(typed=piece.typed + closing)


def _with_ends_of(style: list[Piece], chosen: list[Piece]) -> list[Piece]:
    """The opening capital and the closing mark stay at the ends when words come or go there."""
    if not style or not chosen:
        return chosen
    if style[0].typed[0].isupper():
        chosen[0] = _capitalised(chosen[0])
    if (closing := _closing(style[-1])) and not _closing(chosen[-1]):
        chosen[-1] = chosen[-1]._replace(typed=chosen[-1].typed + closing)
    return chosen


def _closing(piece: Piece) -> str:
    marks = _CLOSING.search(TAG.sub("", piece.typed) if is_tag(piece.words[0]) else piece.typed)
    return marks[0] if marks else ""
