"""How much a transcriber's tag may hide. Whoever types [name] and no more must not erase a clip.

>>> within_reach("[name]", "We saw Ana Ruiz walk to the river early in the morning.", "en")
'We saw [name] walk to the river early in the morning.'
"""

from collections.abc import Sequence

from crowdscribe.redaction.suggestions import suggestions_in
from crowdscribe.redaction.timeline import Block, Timeline
from crowdscribe.redaction.tokens import Token, tokens_of, with_tags
from crowdscribe.text.words import is_unspaced

_MOST_WORDS = 6  # for one tag. Digits and spelled letters do not count.
_UNBOUNDED = ("[place]", "[hidden]")  # An address or a secret may be long, in an earnest answer.
_BESIDE = 3  # words


def within_reach(typed: str, reference: str, language: str) -> str:
    """`typed`, or if a tag stands for too many of the reference's words, the reference with tags.

    Such a tag then takes those of the words that look private, or else the few beside it.
    """
    own, theirs = tokens_of(typed, language), tokens_of(reference, language)
    blocks = Timeline.in_order(theirs).blocks(own)
    is_earnest = any(block.agreed for block in blocks)
    tagged = {
        block: tags
        for block in blocks
        if (tags := [own[at].tag for at in block.own if own[at].tag])
    }
    overreaching = {
        block
        for block, tags in tagged.items()
        if not (is_earnest and set(tags).intersection(_UNBOUNDED))
        and _words(theirs, block.faced) - _words(own, block.own)
        > _MOST_WORDS * (len(tags) if is_earnest else 1)
    }
    if not overreaching:
        return typed
    private = {
        at: one.kind.tag
        for one in suggestions_in(reference, language)
        for at, token in enumerate(theirs)
        if one.start <= token.start < one.end
    }
    hidden: dict[int, str] = {}
    for block, tags in tagged.items():
        if block in overreaching:
            likely = {at: private[at] for at in block.faced if at in private}
            hidden |= likely or dict.fromkeys(_beside_agreed(block, len(theirs)), tags[0])
        else:  # A tag that faces no word lies within its neighbours.
            around = range(max(block.faced.start - 1, 0), min(block.faced.stop + 1, len(theirs)))
            hidden |= dict.fromkeys(block.faced or around, tags[0])
    return with_tags(reference, theirs, hidden)


def _words(tokens: Sequence[Token], places: range) -> int:
    keys = [tokens[at].key for at in places if tokens[at].key[:1].isalpha()]
    letters = sum(is_unspaced(key[0]) for key in keys)  # Each is a token of its own.
    return sum(len(key) > 1 and not is_unspaced(key[0]) for key in keys) + letters // 3


def _beside_agreed(block: Block, length: int) -> list[int]:
    faced = block.faced
    return [*faced[: _BESIDE * (faced.start > 0)], *faced[::-1][: _BESIDE * (faced.stop < length)]]
