"""Answers grouped by clip and aligned, in an order that owes nothing to the table's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.ballots import AlignedClip, Ballots
from crowdscribe.fusion.align.word_network import central_first, merge_answers
from crowdscribe.text.equivalence.respelling import agree, respelled
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.reading.code_switching import clip_language

Item = TypeVar("Item")

MAX_ANSWERS_PER_CLIP = 1000
_VOTES_IN_A_BLOCK = 60_000


@dataclass(frozen=True, slots=True)
class AlignedClips:
    """What every stage starts from. Keep it to fuse the same answers under many settings."""

    blocks: tuple[Ballots, ...]

    @property
    def clips(self) -> Iterator[AlignedClip]:
        return (clip for block in self.blocks for clip in block.clips)


def align_clips(answers: Iterable[Answer] | AlignedClips, language: str = "en") -> AlignedClips:
    """`language` serves the clips for which the answers mark no one language."""
    if isinstance(answers, AlignedClips):
        return answers
    by_clip: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_clip[answer.clip].append(answer)
    clips = [in_merging_order(by_clip[name], language) for name in sorted(by_clip)]
    networks = merge_answers([clip.words for clip in clips])
    return in_blocks(replace(clip, rows=rows) for clip, rows in zip(clips, networks, strict=True))


def in_merging_order(answers: Sequence[Answer], language: str) -> AlignedClip:
    """One clip's answers from the most central one on, spelled alike, and with no rows yet."""
    if len(answers) > MAX_ANSWERS_PER_CLIP:
        raise InputError(
            f"clip {answers[0].clip!r} has {len(answers):,} answers; "
            f"the most that can be fused is {MAX_ANSWERS_PER_CLIP:,}"
        )
    answers = sorted(answers, key=lambda answer: (answer.text, answer.worker))
    texts, marks = [one.text for one in answers], [one.language for one in answers]
    code = clip_language(texts, marks, language)
    words = [spoken_words(answer.text, code, tags=True) for answer in answers]
    order = central_first(words)
    answers, words = _in_order(answers, order), _in_order(words, order)
    changes, variants = agree(words, code)
    if any(changes):
        words = list(map(respelled, words, changes))
        order = central_first(words)
        answers, words = _in_order(answers, order), _in_order(words, order)
        changes = _in_order(changes, order)
    return AlignedClip(answers[0].clip, code, answers, words, [], changes, variants)


def _in_order(items: Sequence[Item], order: list[int]) -> list[Item]:
    return [items[at] for at in order]


def in_blocks(clips: Iterable[AlignedClip]) -> AlignedClips:
    """Blocks of one language each, small enough to bound the memory that ranking takes."""
    groups: list[list[AlignedClip]] = []
    votes = 0
    for clip in sorted(clips, key=lambda clip: (clip.language, clip.name)):
        if not groups or votes > _VOTES_IN_A_BLOCK or clip.language != groups[-1][0].language:
            groups.append([])
            votes = 0
        groups[-1].append(clip)
        votes += len(clip.rows) * (len(clip.rows[0]) + 1)
    return AlignedClips(tuple(map(Ballots, groups)))
