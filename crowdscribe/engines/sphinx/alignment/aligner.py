"""Forced alignment: when each word of a transcript was said, and how well it fits the sound."""

from collections.abc import Iterable, Sequence

import numpy as np

from crowdscribe.audio.samples import Audio, Floats
from crowdscribe.engines.interface import AlignedWord, Alignment, Variant
from crowdscribe.engines.sphinx.acoustic.senones import SenoneScores
from crowdscribe.engines.sphinx.alignment.transcript_graph import (
    PAUSE,
    Spellings,
    TranscriptGraph,
    build_graph,
)
from crowdscribe.engines.sphinx.alignment.viterbi import StatePath, best_path, path_within_beam
from crowdscribe.engines.sphinx.features import FRAMES_PER_SECOND, cepstra, feature_streams
from crowdscribe.engines.sphinx.model import SphinxModel

# Longer audio is aligned a window at a time, keeping the words that end well inside each.
WINDOW_FRAMES = 40 * FRAMES_PER_SECOND
_KEPT_FRAMES = 28 * FRAMES_PER_SECOND
_FEWEST_FRAMES_A_PHONE = 3
_MAX_PRONUNCIATIONS = 8
_CONTEXT_WORDS = 2


class ClipAligner:
    """Aligns any number of transcripts with one clip, whose senones it scores only once."""

    def __init__(self, model: SphinxModel, sound: Audio) -> None:
        self._model = model
        self._acoustic = model.acoustic
        self.features = feature_streams(model.acoustic, cepstra(model, sound))
        self.frames = len(self.features)
        self._scores: SenoneScores | None = None
        self._scored = (0, 0)
        self._paths: dict[tuple[str, ...], StatePath | None] = {}
        self._best_free = np.zeros(self.frames, np.float32)

    def align(self, words: Sequence[str]) -> Alignment | None:
        """None if the clip is silent or too short for the words, or one cannot be pronounced."""
        return self.align_all([words])[0]

    def align_all(self, transcripts: Iterable[Sequence[str]]) -> list[Alignment | None]:
        transcripts = list(transcripts)
        return [
            None if path is None else self._describe(words, path)
            for words, path in zip(transcripts, self.state_paths(transcripts), strict=True)
        ]

    def state_paths(self, transcripts: Sequence[Sequence[str]]) -> list[StatePath | None]:
        new = [
            words for words in dict.fromkeys(map(tuple, transcripts)) if words not in self._paths
        ]
        if self.frames <= WINDOW_FRAMES:
            self._paths.update(zip(new, self._search(new, 0, self.frames), strict=True))
        else:
            self._paths.update((words, self._search_by_windows(words)) for words in new)
        return [self._paths[tuple(words)] for words in transcripts]

    def quick_path(self, words: Sequence[str]) -> StatePath | None:
        """For a clip's only transcript: nearly always the best path, in a fraction of the time."""
        graph = self._graph(words, self.frames) if self.frames <= WINDOW_FRAMES else None
        path = path_within_beam(self._acoustic, graph, self.features) if graph else None
        return path or self.state_paths([words])[0]

    def _fits(self, path: StatePath) -> Floats:
        """Each frame's score above that of the best context-free phone state."""
        arcs = self._acoustic.transition_probabilities.ravel()[path.arcs]
        fits: Floats = path.scores - np.log(arcs) - self._best_free
        return fits

    def variant_gains(
        self, words: Sequence[str], variants: Sequence[Variant]
    ) -> list[float | None]:
        """Each variant's log-likelihood less that of `words`, realigning only its neighbourhood."""
        (path,) = self.state_paths([words])
        gains: list[float | None] = [None] * len(variants)
        if path is None:
            return gains
        starts, ends = _word_frames(path, len(words))
        neighbourhoods: dict[tuple[int, int], list[int]] = {}
        for number, variant in enumerate(variants):
            first = max(variant.start - _CONTEXT_WORDS, 0)
            last = min(variant.stop + _CONTEXT_WORDS, len(words))
            neighbourhoods.setdefault((first, last), []).append(number)
        searches = []
        for (first, last), numbers in sorted(neighbourhoods.items()):
            begin = ends[first - 1] if first else 0
            end = starts[last] if last < len(words) else self.frames
            if end - begin <= WINDOW_FRAMES:
                rivals = [
                    [*words[first : variant.start], *variant.words, *words[variant.stop : last]]
                    for variant in (variants[number] for number in numbers)
                ]
                graphs = [self._graph(rival, end - begin) for rival in [words[first:last], *rivals]]
                searches.append((numbers, graphs, begin, end))
        if self.frames <= WINDOW_FRAMES:
            self._table([graph for _, graphs, _, _ in searches for graph in graphs], 0, self.frames)
        for numbers, graphs, begin, end in searches:
            original, *paths = self._search_graphs(graphs, begin, end)
            for number, rival in zip(numbers, paths, strict=True):
                if original is not None and rival is not None:
                    gains[number] = float(rival.scores.sum() - original.scores.sum())
        return gains

    def _spellings(self, word: str) -> Spellings:
        index = self._acoustic.phones.index
        pronunciations = self._model.lexicon.pronunciations(word)[:_MAX_PRONUNCIATIONS]
        return [tuple(index[phone] for phone in phones) for phones in pronunciations if phones]

    def _fitting_words(self, words: Iterable[str], frames: int) -> list[Spellings]:
        """The leading words, up to one that is unpronounceable or that there is no time for."""
        transcript = []
        for word in words:
            spellings = self._spellings(word)
            frames -= _FEWEST_FRAMES_A_PHONE * min(map(len, spellings), default=frames + 1)
            if frames < 0:
                break
            transcript.append(spellings)
        return transcript

    def _graph(self, words: Sequence[str], frames: int) -> TranscriptGraph | None:
        transcript = self._fitting_words(words, frames)
        if frames == 0 or len(transcript) < len(words):
            return None
        return build_graph(self._acoustic.phones, transcript)

    def _table(self, graphs: Iterable[TranscriptGraph | None], begin: int, end: int) -> Floats:
        """The scores of these graphs' senones from frame `begin` to `end`."""
        if self._scores is None or not self._scored[0] <= begin <= end <= self._scored[1]:
            self._scored = (0, self.frames) if self.frames <= WINDOW_FRAMES else (begin, end)
            self._scores = SenoneScores(self._acoustic, self.features[slice(*self._scored)])
        phones = self._acoustic.phones
        units = [np.arange(len(phones.names)), *(graph.units for graph in graphs if graph)]
        self._scores.compute(phones.senones[np.concatenate(units)].ravel())
        table = self._scores.table[:, begin - self._scored[0] : end - self._scored[0]]
        self._best_free[begin:end] = table[: len(phones.names) * phones.states].max(axis=0)
        return table

    def _search(
        self, transcripts: Sequence[Sequence[str]], begin: int, end: int
    ) -> list[StatePath | None]:
        graphs = [self._graph(words, end - begin) for words in transcripts]
        return self._search_graphs(graphs, begin, end)

    def _search_graphs(
        self, graphs: Sequence[TranscriptGraph | None], begin: int, end: int
    ) -> list[StatePath | None]:
        if not any(graphs):
            return [None] * len(graphs)
        table = self._table(graphs, begin, end)
        return [best_path(self._acoustic, graph, table) if graph else None for graph in graphs]

    def _search_by_windows(self, words: Sequence[str]) -> StatePath | None:
        if len(self._fitting_words(words, self.frames)) < len(words):
            return None
        pieces: list[StatePath] = []
        begin = done = 0
        while begin < self.frames:
            if self.frames - begin <= WINDOW_FRAMES:
                (path,) = self._search([words[done:]], begin, self.frames)
                kept = self.frames - begin
            else:
                # Nobody keeps up more than 20 phones a second for a whole window.
                transcript = self._fitting_words(words[done:], WINDOW_FRAMES * 3 // 5)
                graph = build_graph(self._acoustic.phones, transcript)
                table = self._table([graph], begin, begin + WINDOW_FRAMES)
                path = best_path(self._acoustic, graph, table, open_ended=True)
                kept = 0 if path is None else _cut(path)
            if path is None or kept == 0:
                return None
            positions = np.where(path.words[:kept] == PAUSE, PAUSE, path.words[:kept] + done)
            pieces.append(
                StatePath(path.senones[:kept], positions, path.arcs[:kept], path.scores[:kept])
            )
            begin, done = begin + kept, max(done, int(positions.max()) + 1)
        fields = ([getattr(piece, name) for piece in pieces] for name in StatePath.__slots__)
        return StatePath(*map(np.concatenate, fields))

    def _describe(self, words: Sequence[str], path: StatePath) -> Alignment:
        fits = self._fits(path)
        spans = zip(words, *_word_frames(path, len(words)), strict=True)
        aligned = tuple(
            AlignedWord(
                word,
                start / FRAMES_PER_SECOND,
                end / FRAMES_PER_SECOND,
                fit=float(fits[start:end].sum() / (end - start)),
            )
            for word, start, end in spans
        )
        return Alignment(float(path.scores.sum()), aligned)


def _word_frames(path: StatePath, count: int) -> tuple[list[int], list[int]]:
    """Each word's first frame, and the frame after its last."""
    spoken = np.flatnonzero(path.words != PAUSE)
    edges = np.searchsorted(path.words[spoken], np.arange(count + 1))
    return spoken[edges[:-1]].tolist(), (spoken[edges[1:] - 1] + 1).tolist()


def _cut(path: StatePath) -> int:
    """Where to end a window: in a late pause, else between two words; 0 if there is neither."""
    words = path.words[:_KEPT_FRAMES]
    in_pause = np.flatnonzero((words[:-1] == PAUSE) & (words[1:] == PAUSE))
    late = in_pause[in_pause > _KEPT_FRAMES // 2]
    return int((late if len(late) else np.flatnonzero(np.diff(words))).max(initial=-1)) + 1
