"""Answers grouped by clip and aligned, in an order that owes nothing to the table's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.ballots import AlignedClip, Ballots
from crowdscribe.fusion.align.word_network import central_first, merge_answers
from crowdscribe.fusion.drafts.drafted import DRAFTER, Drafted
from crowdscribe.text.equivalence.respelling import agree, respelled
from crowdscribe.text.languages import MIXED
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


def align_clips(
    answers: Iterable[Answer] | AlignedClips,
    language: str = "en",
    drafts: Mapping[str, Drafted] | None = None,
) -> AlignedClips:
    """`language` serves the clips for which the answers mark no one language."""
    if isinstance(answers, AlignedClips):
        return answers
    drafts = drafts or {}
    by_clip: defaultdict[str, list[Answer]] = defaultdict(list, {name: [] for name in drafts})
    for answer in answers:
        by_clip[answer.clip].append(answer)
    clips = [
        _in_merging_order(name, by_clip[name], drafts.get(name), language)
        for name in sorted(by_clip)
    ]
    networks = merge_answers([clip.words for clip in clips])
    return in_blocks(replace(clip, rows=rows) for clip, rows in zip(clips, networks, strict=True))


def _in_merging_order(
    name: str, answers: Sequence[Answer], drafted: Drafted | None, language: str
) -> AlignedClip:
    """One clip's answers, spelled alike, and with no rows yet."""
    if len(answers) > MAX_ANSWERS_PER_CLIP:
        raise InputError(
            f"clip {name!r} has {len(answers):,} answers; "
            f"the most that can be fused is {MAX_ANSWERS_PER_CLIP:,}"
        )
    answers = sorted(answers, key=lambda answer: (answer.text, answer.worker))
    texts, marks = [one.text for one in answers], [one.language for one in answers]
    code = clip_language(texts, marks, (drafted and drafted.language) or language)
    reviews = [answer for answer in answers if answer.review]
    if drafted and (reviews or code == MIXED or drafted.language in (None, code, MIXED)):
        answers, blind = [one for one in answers if not one.review], len(answers) - len(reviews)
        answers += [Answer(name, DRAFTER, drafted.draft.text), *reviews]
    else:  # A machine that was held to the wrong language has nothing to add.
        drafted, blind = None, len(answers)
        answers = [replace(one, review=None) for one in answers] if reviews else answers
    words = [spoken_words(answer.text, code, tags=True) for answer in answers]
    order = _blind_in_order(words, blind)
    answers, words = _in_order(answers, order), _in_order(words, order)
    changes, variants = agree(words, code)
    if any(changes):
        words = list(map(respelled, words, changes))
        order = _blind_in_order(words, blind)
        answers, words = _in_order(answers, order), _in_order(words, order)
        changes = _in_order(changes, order)
    return AlignedClip(name, code, answers, words, [], changes, variants, drafted)


def _blind_in_order(words: list[list[str]], blind: int) -> list[int]:
    return [*(central_first(words[:blind]) if blind else ()), *range(blind, len(words))]


def _in_order(items: Sequence[Item], order: list[int]) -> list[Item]:
    return [items[at] for at in order]


def in_blocks(clips: Iterable[AlignedClip]) -> AlignedClips:
    """Blocks of one language and kind each, small enough to bound the memory that ranking takes."""
    groups: list[list[AlignedClip]] = []
    votes = 0
    for clip in sorted(clips, key=lambda clip: (_kind(clip), clip.name)):
        if not groups or votes > _VOTES_IN_A_BLOCK or _kind(clip) != _kind(groups[-1][0]):
            groups.append([])
            votes = 0
        groups[-1].append(clip)
        votes += len(clip.rows) * (len(clip.rows[0]) + 1)
    return AlignedClips(tuple(map(Ballots, groups)))


def _kind(clip: AlignedClip) -> tuple[str, bool, bool]:
    return clip.language, clip.drafted is not None, clip.drafted is None or clip.blind > 0
