"""When a text's words were said, judged by another text of the clip whose words have times."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from rapidfuzz.distance import Levenshtein

from crowdscribe.formats.draft import Draft
from crowdscribe.redaction.terms import Match
from crowdscribe.redaction.tokens import Token, tokens_of, with_tags

_INTO_A_PAUSE = 0.3  # seconds. A recogniser's times are surest where there is another word.
_LEAST_GAP = 0.25  # With less between two words, a name that the machine missed lies within them.
_SLIGHT = 0.1
_LONGER = 1.5  # than another wording of the same speech
_CHANCE_LETTERS = 3  # A lone word this short may agree with the wrong one of its kind.


class Span(NamedTuple):
    """A hidden part of a clip, in seconds from its start."""

    start: float
    end: float
    tag: str
    term: int | None = None
    heard_as_tone: bool = False  # by whoever wrote the text at hand

    def covers(self, start: float, end: float) -> bool:
        """More than an edge of it."""
        shared = min(end, self.end) - max(start, self.start)
        return shared >= min(_SLIGHT, (end - start) / 3, (self.end - self.start) / 3)


class Block(NamedTuple):
    """One word on which the texts agree, or all that lies between two such."""

    own: range
    faced: range  # of the timeline's words
    agreed: bool


def draft_tokens(draft: Draft, language: str) -> tuple[str, list[Token], list[int]]:
    """Its text, its tokens, and the place of the written word that each is from."""
    text = " ".join(word.text for word in draft.words)
    owners = [at for at, word in enumerate(draft.words) for _ in range(len(word.text) + 1)]
    tokens = tokens_of(text, language)
    return text, tokens, [owners[token.start] for token in tokens]


@dataclass(frozen=True)
class Timeline:
    keys: Sequence[str]
    times: Sequence[tuple[float, float]]
    start: float
    end: float

    @classmethod
    def of_draft(cls, draft: Draft, language: str, start: float, end: float) -> Self | None:
        """None unless most of its words have times."""
        _, tokens, owners = draft_tokens(draft, language)
        timed = [
            (token.key, (word.start, max(word.start, word.end)))
            for token, word in zip(tokens, (draft.words[at] for at in owners), strict=True)
            if word.start is not None and word.end is not None
        ]
        if 2 * len(timed) <= len(tokens):
            return None
        return cls([key for key, _ in timed], [time for _, time in timed], start, end)

    @classmethod
    def in_order(cls, tokens: Sequence[Token]) -> Self:
        """With no times, a word's place stands for its time. That still relates two texts."""
        times = [(at + 0.0, at + 1.0) for at in range(len(tokens))]
        return cls([token.key for token in tokens], times, 0, len(tokens))

    def blocks(self, tokens: Sequence[Token]) -> list[Block]:
        keys = [token.key for token in tokens]
        blocks: list[Block] = []
        own = faced = 0
        for run in Levenshtein.opcodes(self.keys, keys).as_matching_blocks():
            at_an_end = run.a == run.b == 0 or (run.a, run.b) == (len(self.keys) - 1, len(keys) - 1)
            if run.size == 1 and len(keys[run.b]) <= _CHANCE_LETTERS and not at_an_end:
                continue
            if (own, faced) != (run.b, run.a):
                blocks.append(Block(range(own, run.b), range(faced, run.a), False))
            for own, faced in enumerate(range(run.a, run.a + run.size), run.b):
                blocks.append(Block(range(own, own + 1), range(faced, faced + 1), True))
            own, faced = run.b + run.size, run.a + run.size
        return blocks

    def locate(
        self, tokens: Sequence[Token], places: range, hidden: Iterable[Span]
    ) -> tuple[float, float] | None:
        """When these tokens were said. None if what is hidden already accounts for them."""
        blocks = [b for b in self.blocks(tokens) if set(b.own).intersection(places)]
        faced = range(blocks[0].faced.start, blocks[-1].faced.stop)
        start, end = self._time_of(blocks[0])[0], self._time_of(blocks[-1])[1]
        if near := [span for span in hidden if span.covers(start, end)]:
            heard = [at for at in faced if not any(span.covers(*self.times[at]) for span in near)]
            others = [at for block in blocks for at in block.own if at not in places]
            tags = 1 + sum(bool(tokens[at].tag) for at in others)
            # The text's other words there must be long enough to be those that can be heard.
            audible = sum(len(self.keys[at]) for at in heard)
            typed = sum(len(tokens[at].key) for at in others if not tokens[at].tag)
            if not heard or (audible <= _LONGER * typed + 1 and tags <= len(near)):
                return None
        before, after = self._between(faced)
        if end - start < _LEAST_GAP and not faced:
            wider = range(max(faced.start - 1, 0), min(faced.stop + 1, len(self.times)))
            return self._between(wider)
        return min(start, max(before, start - _INTO_A_PAUSE)), max(
            end, min(after, end + _INTO_A_PAUSE)
        )

    def time_of(self, tokens: Sequence[Token], places: range) -> tuple[float, float]:
        blocks = [b for b in self.blocks(tokens) if set(b.own).intersection(places)]
        return self._time_of(blocks[0])[0], self._time_of(blocks[-1])[1]

    def tags(
        self, tokens: Sequence[Token], spans: Sequence[Span], known: Mapping[int, Match]
    ) -> tuple[dict[int, str], list[tuple[int, Span]]]:
        """The tag of each token to hide, and each span that has none, with the token after it.

        `known` has the tokens that were found to be terms.
        """
        tags = {at: match.tag for at, match in known.items()}
        blocks, unmarked = self.blocks(tokens) if spans else [], []
        for span in spans:
            marked = False
            for block in blocks:
                if not span.covers(*self._time_of(block)):
                    continue
                own = list(block.own)
                if any(
                    tokens[at].tag or (at in known and known[at].term == span.term) for at in own
                ):
                    marked = True
                    continue
                if blanks := [at for at in own if tokens[at].is_blank]:
                    own = blanks
                elif not block.agreed and span.heard_as_tone:
                    continue
                tags = dict.fromkeys(own, span.tag) | tags
                marked |= bool(own)
            if not marked:
                later = (b.own.start for b in blocks if self._time_of(b)[1] > span.start + _SLIGHT)
                unmarked.append((next(later, len(tokens)), span))
        return tags, unmarked

    def hidden(
        self,
        text: str,
        tokens: Sequence[Token],
        spans: Sequence[Span],
        known: Mapping[int, Match],
        *,
        whole: bool = True,
    ) -> str:
        """A text that is `whole` also gets a tag for each span in which it has no word."""
        tags, unmarked = self.tags(tokens, spans, known)
        places = list(tokens)
        for at, span in sorted(dict(unmarked).items(), reverse=True) if whole and tokens else ():
            if span.tag in (tags.get(at - 1), tags.get(at)):
                continue
            # It goes before the next word's opening punctuation.
            cut = len(text) if at == len(tokens) else text.rfind(" ", 0, tokens[at].start) + 1
            cut = max(cut, tokens[at - 1].end if at else 0)
            added = f" {span.tag}" if at == len(tokens) else f"{span.tag} "
            text = text[:cut] + added + text[cut:]
            places[at:] = [
                token._replace(start=token.start + len(added), end=token.end + len(added))
                for token in places[at:]
            ]
        return with_tags(text, places, tags)

    def _time_of(self, block: Block) -> tuple[float, float]:
        if block.agreed:
            return self.times[block.faced.start]
        start, end = self._between(block.faced)
        if block.faced:  # Neighbouring words' times may overlap.
            return min(start, self.times[block.faced[0]][0]), max(
                end, self.times[block.faced[-1]][1]
            )
        return min(start, end), max(start, end)

    def _between(self, faced: range) -> tuple[float, float]:
        before = self.times[faced.start - 1][1] if faced.start else self.start
        return before, self.times[faced.stop][0] if faced.stop < len(self.times) else self.end
