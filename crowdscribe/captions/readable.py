"""Gives any method's words the case, punctuation and numbers that someone wrote them with."""

from collections import deque
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from rapidfuzz.distance import Levenshtein

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.captioner import Captioner, Update
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.engines.interface import HeardWord, PartialHypothesis
from crowdscribe.text.glossary import glossary_of
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.spelling import closing_mark, ends_sentence, following, respelled_as
from crowdscribe.text.tags import TAG

_NEAR: Seconds = 1  # between a caption's words and the recogniser's
_TYPED_WITHIN = (-1, 12)  # seconds after a word was said
_LONG_SILENCE: Seconds = 4  # after which a sentence begins
_MOST_WORDS = 12  # that one written word is said in
_MOST_TYPED = 5000


class ReadableCaptioner:
    """The recogniser's writing comes first, then the glossary's, then a typist's."""

    def __init__(self, inner: Captioner, language: str, terms: Sequence[str] = ()) -> None:
        self._inner, self._language = inner, language
        self._glossary = glossary_of(tuple(terms), language)
        self._settled: list[HeardWord] = []
        self._tentative: list[HeardWord] = []
        self._typed: deque[TypedWord] = deque(maxlen=_MOST_TYPED)  # not as they are said
        self._held: list[CaptionWord] = []  # fixed, but the rest of their "$25" is not
        self._last_typed: dict[str, str] = {}
        self._last: tuple[Seconds, str] = (-_LONG_SILENCE, ".")

    @property
    def idle(self) -> bool:
        return self._inner.idle and not self._held

    def add(self, typed: TypedWord) -> None:
        self._inner.add(typed)
        word, before = typed.word, self._last_typed.get(typed.worker, ".")
        self._last_typed[typed.worker] = word
        if ends_sentence(before) and word.istitle():  # That capital tells nothing of the word.
            word = word.lower()
        is_shouted = word.isupper() and before.isupper() and len(before) > 1
        if [word] != self._said(word) and not (is_shouted or TAG.search(word) or ":" in word[-1:]):
            self._typed.append(typed._replace(word=word))

    def hear(self, hypothesis: PartialHypothesis) -> None:
        self._inner.hear(hypothesis)
        self._settled += hypothesis.settled
        self._tentative = hypothesis.tentative

    def forget(self, worker: str) -> None:
        self._inner.forget(worker)
        self._typed = deque((one for one in self._typed if one.worker != worker), _MOST_TYPED)

    def update(self, now: Seconds) -> Update:
        update = self._inner.update(now)
        ripe = [*self._held, *update.fixed]
        words = self._written([*ripe, *update.provisional])
        count = len(ripe)
        while count < len(words) and not words[count].written:
            count -= 1
        self._held = ripe[count:]
        if count:
            self._last = (
                words[count - 1].end,
                next(
                    (one.written for one in reversed(words[:count]) if one.written), self._last[1]
                ),
            )
        oldest = min(self._last[0], words[count].start if words[count:] else now)
        self._settled = [one for one in self._settled if one.start + one.end > 2 * oldest]
        while self._typed and self._typed[0].time < oldest + _TYPED_WITHIN[0]:
            self._typed.popleft()
        return Update(words[:count], words[count:])

    def state(self) -> dict[str, Any]:
        own = {"heard": self._settled[:], "typed": list(self._typed), "last": self._last}
        return self._inner.state() | {"readable": own | {"held": self._held}}

    def restore(self, state: dict[str, Any]) -> None:
        self._inner.restore(state)
        if own := state.get("readable"):
            self._settled = [HeardWord(*word) for word in own["heard"]]
            self._typed.extend(TypedWord(*word) for word in own["typed"])
            self._held = [CaptionWord(*word) for word in own["held"]]
            self._last = own["last"][0], own["last"][1]

    def _said(self, written: str) -> list[str]:
        return spoken_words(written, self._language)

    def _written(self, words: list[CaptionWord]) -> list[CaptionWord]:
        spoken = [one.word for one in words]
        heard, marks = self._as_heard(words)
        terms = {place.start: place for place in self._glossary.places(spoken)}
        written: list[CaptionWord] = []
        end, previous = self._last
        while (at := len(written)) < len(words):
            count, source = heard.get(at, (0, None))
            text, confidence = (source.word, source.confidence) if source else ("", None)
            if not source:
                count, text, confidence = *self._as_typed(words[at:]), None
                if place := terms.get(at):
                    term = tuple(spoken[at : place.stop])
                    if self._glossary.stands_out(term):
                        count, text = len(term), respelled_as(text, self._glossary.spellings[term])
                text += "" if closing_mark(text) else marks.get(at + count - 1, "")
            is_new = words[at].start - end > _LONG_SILENCE and not source
            previous = text = following("." if is_new else previous, text)
            written += [
                one._replace(written="" if later else text, confidence=confidence)
                for later, one in enumerate(words[at : at + count])
            ]
            end = written[-1].end
        return written

    def _as_heard(
        self, words: list[CaptionWord]
    ) -> tuple[dict[int, tuple[int, HeardWord]], dict[int, str]]:
        """By place: the recogniser's words that stand, with their lengths; and others' marks."""
        until = words[-1].end + _NEAR if words else 0
        heard = [one for one in [*self._settled, *self._tentative] if one.start < until]
        said = [self._said(one.word) for one in heard]
        matches = Levenshtein.editops(
            [word for own in said for word in own], [one.word for one in words]
        ).as_matching_blocks()
        place_of = {a + at: b + at for a, b, size in matches for at in range(size)}
        standing, marks = {}, {}
        edges = pairwise(accumulate(map(len, said), initial=0))
        for one, (start, stop) in zip(heard, edges, strict=True):
            places = [place_of.get(at, -2) for at in range(start, stop)]
            if (
                places
                and places == list(range(places[0], places[0] + len(places)))
                and places[0] >= 0
            ):
                standing[places[0]] = len(places), one
            elif mark := closing_mark(one.word):
                nearest = min(range(len(words)), key=lambda at: abs(words[at].end - one.end))
                marks[nearest] = mark
        return standing, marks

    def _as_typed(self, words: list[CaptionWord]) -> tuple[int, str]:
        """How many of the first of `words` one typed word gives, and that word."""
        spoken = [one.word for one in words[:_MOST_WORDS]]
        early, late = (words[0].end + seconds for seconds in _TYPED_WITHIN)
        fitting = (
            (len(said), -one.time, one.word)
            for one in self._typed
            if early <= one.time <= late and (said := self._said(one.word)) == spoken[: len(said)]
        )
        is_i = self._language == "en" and spoken[0].partition("'")[0] == "i"
        count, _, text = max(fitting, default=(0, 0, ""))
        return (count, text) if count else (1, spoken[0].capitalize() if is_i else spoken[0])
