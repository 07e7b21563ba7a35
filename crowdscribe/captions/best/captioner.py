"""The `best` method: one search over all the words that are not yet fixed, repeated as they come.

There are no chunks. Fixing a word uses up exactly the typed and heard words that stood for it,
and the next search starts from there.
"""

import math
from dataclasses import asdict, dataclass, field
from itertools import accumulate, chain, compress
from typing import Any

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.best.beam_search import (
    FRESH,
    NO_WORD,
    RUNNING,
    Flags,
    Frontier,
    Steps,
    Window,
    search,
)
from crowdscribe.captions.best.costs import TUNED, Costs
from crowdscribe.captions.best.spelling import MOST_GUESSES, guesses
from crowdscribe.captions.best.typists import (
    TypistState,
    Waiting,
    centre_lags,
    trust_in,
    with_words,
)
from crowdscribe.captions.best.whole_numbers import mend_splices, numbers_apart, numbers_joined
from crowdscribe.captions.captioner import Update
from crowdscribe.captions.word_costs import Integers, Reals, model_ids, word_costs
from crowdscribe.captions.words import CaptionWord, TypedWord, sharing_time, time_to_say
from crowdscribe.engines.interface import FAINTEST, HeardWord, PartialHypothesis
from crowdscribe.text.equivalence.respelling import Respelling, agree_in_time, respelled_as
from crowdscribe.text.ngrams.trigrams import START, Trigrams
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.spelling import bare

_FULL_BEAM_VOICES = 10  # with more, the beam narrows, so that an update takes no longer
_NARROWEST_BEAM = 4
_PAUSE: Seconds = 0.3  # more than this before a word is not slow speech, but a pause
_LONGEST_ECHO: Seconds = 7
_EARSHOT: Seconds = 2
_DISTINCTIVE = 4  # letters: a shorter word may match the recogniser's by chance
_USUAL_BELIEF = 0.55  # in a word that the recogniser has not yet settled
_LEADERS_BELIEF = 0.97  # at first
_FALTERING = 0.9  # a lower usual belief leaves words for typists to mend
_BORNE_OUT = 0.75  # of a careful typist's words, by a leader that is always right
_BELIEFS_REMEMBERED, _PRIOR_WORDS = 30, 20  # the second, against the words in hand
_TOO_LATE: Seconds = 1.0  # a word first keyed this long before the last fixed one has missed out


@dataclass(slots=True)
class _Fixed:
    """The end of the fixed captions."""

    words: list[str] = field(default_factory=lambda: ["", START])
    time: Seconds = 0
    variance: float = 1
    heard_until: Seconds = 0
    slowness: float = 1  # of the speaker, against `time_to_say`


@dataclass(frozen=True, slots=True)
class _Search:
    typists: list[TypistState]
    changes: list[list[Respelling]]  # by typist: from their waiting words to the window's
    vocabulary: list[str]
    window: Window
    steps: Steps


class BestCaptioner:
    """`hold` is the time from a word's being said to its being fixed."""

    def __init__(
        self,
        language: str,
        model: Trigrams | None,
        hold: Seconds,
        beam: int,
        min_votes: int = 1,
        costs: Costs = TUNED,
    ) -> None:
        self._language, self._model = language, model
        self._hold, self._beam, self._min_votes, self._costs = hold, beam, min_votes, costs
        self.typists: dict[str, TypistState] = {}
        self._settled: list[HeardWord] = []
        self._tentative: list[HeardWord] = []
        self._fixed = _Fixed()
        self._heard_until: Seconds = 0.0
        self._usual_belief = _LEADERS_BELIEF

    @property
    def idle(self) -> bool:
        return not (
            self._settled or self._tentative or any(v.waiting for v in self.typists.values())
        )

    @property
    def needs_typists(self) -> bool:
        """The recogniser is faltering, and someone is typing."""
        return self._usual_belief < _FALTERING and any(v.waiting for v in self.typists.values())

    def add(self, typed: TypedWord) -> None:
        typist = self.typists.setdefault(typed.worker, TypistState())
        words = typist.add(typed.time, typed.word, self._language)
        if words and len(words[-1]) >= _DISTINCTIVE:
            same = (each for each in self._settled + self._tentative if each.word == words[-1])
            lags = [typist.waiting[-1].first_key - each.end for each in same]
            if plausible := [lag for lag in lags if 0 < lag < _LONGEST_ECHO]:
                typist.echo(min(plausible))

    def hear(self, hypothesis: PartialHypothesis) -> None:
        for word in hypothesis.settled:
            self._usual_belief += (_belief(word) - self._usual_belief) / _BELIEFS_REMEMBERED
        self._heard_until = float(hypothesis.settled_until)
        self._settled += self._spoken(hypothesis.settled)
        self._tentative = self._spoken(hypothesis.tentative)

    def forget(self, worker: str) -> None:
        self.typists.pop(worker, None)

    def update(self, now: Seconds) -> Update:
        self._forget_what_missed_out()
        if self.idle:
            return Update([], [])
        heard = self._settled + self._tentative
        typists = [typist for _, typist in sorted(self.typists.items()) if typist.waiting]
        *changes, of_heard = self._agree(typists, heard)
        heard = respelled_as(heard, of_heard, sharing_time)
        heard = numbers_joined(heard, self._language, sharing_time)
        found = self._search(typists, changes, heard)
        mended = mend_splices(found.window, found.steps, found.vocabulary, self._language)
        ripe = int(np.searchsorted(found.steps.times, now - self._hold, "right"))
        if ripe < len(found.steps.words) or self._newest(typists, heard) > now - self._hold:
            # What was thrown away after the last ripe word may yet find support.
            ripe = int(np.flatnonzero(found.steps.words[:ripe] != NO_WORD).max(initial=-1)) + 1
        if ripe:
            ripe = _past_mended(found.steps, mended, ripe)
        words = self._captions(found, heard)
        count = int((found.steps.words[:ripe] != NO_WORD).sum())
        if ripe:
            self._fix(found, ripe, heard, words[:count])
        wanted = self._with_enough_votes(found)
        return Update(
            list(numbers_apart(compress(words[:count], wanted))),
            list(numbers_apart(compress(words[count:], wanted[count:]))),
        )

    def state(self) -> dict[str, Any]:
        typists = {name: asdict(typist) for name, typist in self.typists.items()}
        heard = {"heard": self._settled[:], "belief": self._usual_belief}
        return {"voices": typists, "fixed": asdict(self._fixed)} | heard

    def restore(self, state: dict[str, Any]) -> None:
        self.typists = {
            name: TypistState(
                **typist | {"waiting": [Waiting(*word) for word in typist["waiting"]]}
            )
            for name, typist in state["voices"].items()
        }
        self._settled = [HeardWord(*word) for word in state["heard"]]
        self._fixed = _Fixed(**state["fixed"])
        self._usual_belief = state.get("belief", _LEADERS_BELIEF)

    def _spoken(self, heard: list[HeardWord]) -> list[HeardWord]:
        """A dictionary has entries such as "mr" and "well-known", and a neural model marks."""
        spoken = []
        for entry in heard:
            words = spoken_words(entry.word, self._language)
            if words == [entry.word]:
                spoken.append(entry)
            elif not self._costs.firm:
                spoken += sharing_time([entry], words)
            else:
                rivals = {" ".join(bare(one)): p for one, p in (entry.rivals or {}).items()}
                own = sharing_time([entry], words)
                spoken += [one._replace(rivals=rivals | {one.word: _belief(entry)}) for one in own]
        return spoken

    def _agree(self, typists: list[TypistState], heard: list[HeardWord]) -> list[list[Respelling]]:
        """For each typist, and then the recogniser. It holds only until the next word comes."""
        words = [[each.word for each in typist.waiting] for typist in typists]
        times = [
            [each.first_key - typist.lags[RUNNING] for each in typist.waiting] for typist in typists
        ]
        votes = 2 if self._costs.firm else 1  # A leader's spelling wins a tie.
        return agree_in_time(
            words + [[each.word for each in heard]] * votes,
            times + [[each.end for each in heard]] * votes,
            self._language,
        )[: len(typists) + 1]

    def _forget_what_missed_out(self) -> None:
        oldest = self._fixed.time - _TOO_LATE
        for typist in self.typists.values():
            typist.waiting = [word for word in typist.waiting if word.first_key > oldest]
        # The recogniser changes its mind, so its words are told apart by their middles.
        oldest = max(oldest, self._fixed.heard_until)
        self._settled = [word for word in self._settled if word.start + word.end > 2 * oldest]
        self._tentative = [word for word in self._tentative if word.start + word.end > 2 * oldest]

    @staticmethod
    def _newest(typists: list[TypistState], heard: list[HeardWord]) -> Seconds:
        return max([typist.last_key for typist in typists] + [word.end for word in heard[-1:]])

    def _search(
        self, typists: list[TypistState], changes: list[list[Respelling]], heard: list[HeardWord]
    ) -> _Search:
        typing = [
            numbers_joined(
                respelled_as(typist.waiting, own, with_words), self._language, with_words
            )
            for typist, own in zip(typists, changes, strict=True)
        ]
        rows = [
            (word, first_key, self._fixed.slowness * time_to_say(word), waited)
            for word, first_key, waited in chain(*typing)
        ] + [(word, end, end - start, True) for start, end, word, _ in heard]
        words, times, durations, waited = zip(*rows, strict=True)
        meant = {word.word: guesses(self._model, word.word) for word in chain(*typing)}
        vocabulary = list(dict.fromkeys(chain(words, *meant.values())))
        index = {word: number for number, word in enumerate(vocabulary)}
        beliefs = np.array([_belief(word) for word in heard], np.float64)
        least = _BORNE_OUT * self._usual_belief if self._costs.firm else 0
        window = Window(
            np.array([0, *accumulate(map(len, typing)), len(rows)]),
            np.array([*(trust_in(one, self.typists.values(), least) for one in typists), 0.0]),
            np.array([*(typist.lags for typist in typists), [0.0, 0.0]]),
            np.array([*(typist.variances for typist in typists), [self._costs.heard_variance] * 2]),
            np.array([index[word] for word in words]),
            np.array(times, np.float64),
            np.array(durations, np.float64),
            np.array(waited),
            beliefs,
            *self._firmness(beliefs),
            self._heard_until,
            _support(heard, index),
            model_ids(self._model, [word.split()[-1] for word in vocabulary]),
            _guess_table(meant, index),
            cdist(vocabulary, vocabulary, scorer=OSA.normalized_distance),
        )
        first, second = model_ids(self._model, self._fixed.words).tolist()
        running = np.array([*(typist.running for typist in typists), False])
        start = Frontier(
            running, first, second, *map(float, (self._fixed.time, self._fixed.variance))
        )
        narrowing = min(1, _FULL_BEAM_VOICES / len(running)) ** 2
        beam = max(round(self._beam * narrowing), _NARROWEST_BEAM)
        steps = search(window, start, word_costs(self._model), self._costs, beam)
        return _Search(typists, changes, vocabulary, window, steps)

    def _firmness(self, beliefs: Reals) -> tuple[Reals, float]:
        """In each heard word, and in its gaps. Half goes by how well the recogniser is doing."""
        lately = (_PRIOR_WORDS * self._usual_belief + beliefs.sum()) / (_PRIOR_WORDS + len(beliefs))
        chances = np.clip([lately, *beliefs], 0.01, 0.995)
        usual, own = np.split(np.log(chances / (1 - chances)) - self._costs.firm_from, [1])
        return np.maximum((own + usual) / 2, 0), max(float(usual[0]), 0.0)

    def _captions(self, found: _Search, heard: list[HeardWord]) -> list[CaptionWord]:
        steps, words, previous = found.steps, [], self._fixed.time
        for step in np.flatnonzero(steps.words != NO_WORD).tolist():
            word, end = found.vocabulary[steps.words[step]], float(steps.times[step])
            start = end - time_to_say(word)
            if steps.running[step, -1]:
                start = heard[steps.at[step, -1] - 1 - found.window.starts[-2]].start
            typists = int(steps.running[step, :-1].sum())
            start = min(max(start, previous), end)
            words.append(CaptionWord(round(start, 2), round(end, 2), word, typists))
            previous = end
        return words

    def _with_enough_votes(self, found: _Search) -> list[bool]:
        steps = found.steps
        votes = steps.running & (found.window.words[steps.at - 1] == steps.words[:, None])
        counts = votes.sum(axis=1).clip(1)  # A corrected slip has its typist's vote.
        return list((counts >= self._min_votes)[steps.words != NO_WORD])

    def _fix(
        self, found: _Search, count: int, heard: list[HeardWord], words: list[CaptionWord]
    ) -> None:
        self._learn(found, count)
        if not heard:
            centre_lags(self.typists.values())
        steps, last = found.steps, count - 1
        *used, used_heard = (steps.at[last] - found.window.starts[:-1]).tolist()
        for typist in self.typists.values():
            typist.running &= not words
        for number, typist in enumerate(found.typists):
            typist.running = bool(steps.running[last, number])
            typed = found.window.words[found.window.starts[number] :][: used[number]]
            parts = sum(len(found.vocabulary[word].split()) for word in typed.tolist())
            typist.use_up(parts, found.changes[number])
        self._fixed = _Fixed(
            [*self._fixed.words, *(word.word.split()[-1] for word in words)][-2:],
            float(steps.times[last]),
            float(steps.variances[last]),
            heard[used_heard - 1].end if used_heard else self._fixed.heard_until,
            _slowness(self._fixed, words),
        )

    def _learn(self, found: _Search, count: int) -> None:
        """Judge each typist by the other voices: never by a word that is theirs alone."""
        window, steps = found.window, found.steps
        typed, heard_at = window.words.tolist(), window.times[window.starts[-2] :]
        before, running = window.starts[:-1].tolist(), [typist.running for typist in found.typists]
        for step, after in enumerate(steps.at[:count].tolist()):
            moved = [row for row, place in enumerate(after) if place > before[row]]
            word = int(steps.words[step])
            agreeing = [row for row in moved if typed[before[row]] == word]
            # Where a leader has heard nothing, a lone typist has nobody to agree with.
            is_unheard = not (abs(heard_at - steps.times[step]) < _EARSHOT).any()
            is_uncontested = self._costs.firm and is_unheard and len(moved) == 1
            for number in moved:
                if number == len(found.typists) or is_uncontested:
                    continue
                typist, place = found.typists[number], before[number]
                typist.judge(agreed := number in agreeing and len(agreeing) > 1)
                if agreed:
                    mode = RUNNING if running[number] and not window.waited[place] else FRESH
                    typist.time(mode, float(window.times[place] - steps.times[step]))
            before, running = after, steps.running[step].tolist()


def _past_mended(steps: Steps, mended: Flags, ripe: int) -> int:
    """A rival that was taken out after the last ripe word must go with it, or it would return."""
    unwritten = np.logical_and.accumulate(steps.words[ripe:] == NO_WORD)
    return ripe + int(np.flatnonzero(mended[ripe:] & unwritten).max(initial=-1)) + 1


def _slowness(before: _Fixed, words: list[CaptionWord]) -> float:
    slowness, previous = before.slowness, before.time
    for word in words:
        excess = word.end - previous - slowness * time_to_say(word.word)
        slowness += 0.02 * min(excess, _PAUSE)
        previous = word.end
    return min(max(slowness, 0.7), 2)


def _belief(word: HeardWord) -> float:
    return _USUAL_BELIEF if word.confidence is None else word.confidence


def _support(heard: list[HeardWord], index: dict[str, int]) -> Reals:
    """On a logarithmic scale: that the recogniser thought of a typed word at all says much."""
    support = np.zeros((len(heard), len(index)))
    for row, word in zip(support, heard, strict=True):
        for rival, probability in (word.rivals or {}).items():
            if rival in index:
                row[index[rival]] = 1 - 0.6 * math.log(probability, FAINTEST)
    return support


def _guess_table(meant: dict[str, tuple[str, ...]], index: dict[str, int]) -> Integers:
    table = np.full((len(index), MOST_GUESSES), NO_WORD)
    for typed, words in meant.items():
        table[index[typed], : len(words)] = [index[word] for word in words]
    return table
