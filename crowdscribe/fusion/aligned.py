"""Answers grouped by clip and aligned, in an order that owes nothing to the table's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.ballots import AlignedClip, Ballots
from crowdscribe.fusion.word_network import central_first, merge_answers
from crowdscribe.text.languages import commonest_language
from crowdscribe.text.normalise import spoken_words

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
    names = sorted(by_clip)
    ordered = [in_merging_order(by_clip[name], language) for name in names]
    networks = merge_answers([words for _, _, words in ordered])
    return in_blocks(
        AlignedClip(name, code, clip_answers, words, rows)
        for name, (code, clip_answers, words), rows in zip(names, ordered, networks, strict=True)
    )


def in_merging_order(
    answers: Sequence[Answer], language: str
) -> tuple[str, list[Answer], list[list[str]]]:
    """One clip's language, its answers from the most central one on, and their spoken words."""
    if len(answers) > MAX_ANSWERS_PER_CLIP:
        raise InputError(
            f"clip {answers[0].clip!r} has {len(answers):,} answers; "
            f"the most that can be fused is {MAX_ANSWERS_PER_CLIP:,}"
        )
    code = commonest_language((answer.language for answer in answers), language)
    answers = sorted(answers, key=lambda answer: (answer.text, answer.worker))
    words = [spoken_words(answer.text, code) for answer in answers]
    order = central_first(words)
    return code, [answers[at] for at in order], [words[at] for at in order]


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
