"""The ways to say a transcript: its pronunciations in context, with optional pauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdscribe.audio.samples import Integers
from crowdscribe.engines.sphinx.acoustic.phones import BEGIN, END, INTERNAL, SILENCE, SINGLE, Phones

PAUSE = -1
# A word's pronunciations, each as the numbers of its phones.
Spellings = Sequence[tuple[int, ...]]


@dataclass(frozen=True, slots=True)
class TranscriptGraph:
    """Each node is one phone's HMM, and comes after all the nodes that lead to it."""

    units: Integers
    words: Integers  # the position of the node's word in the transcript, or PAUSE
    sources: Integers  # node n follows sources[offsets[n]:offsets[n + 1]]
    offsets: Integers
    initial: Integers
    final: Integers


class _Builder:
    def __init__(self) -> None:
        self.contexts: list[tuple[int, int, int, int]] = []
        self.words: list[int] = []
        self.sources: list[int] = []
        self.offsets = [0]

    def add(self, context: tuple[int, int, int, int], word: int, sources: list[int]) -> int:
        self.contexts.append(context)
        self.words.append(word)
        self.sources += sources
        self.offsets.append(len(self.sources))
        return len(self.words) - 1


def build_graph(phones: Phones, transcript: Sequence[Spellings]) -> TranscriptGraph:
    silence = phones.index[SILENCE]
    pause_context = (INTERNAL, silence, silence, silence)
    graph = _Builder()
    pause = graph.add(pause_context, PAUSE, [])
    initial = [pause]
    # The last word's final nodes, by the phone that they expect next and then by their own.
    endings: dict[int, dict[int, list[int]]] = {}
    for word, spellings in enumerate(transcript):
        following = transcript[word + 1] if word + 1 < len(transcript) else ()
        rights = sorted({silence, *(spelling[0] for spelling in following)})
        before, endings = endings, {right: {} for right in rights}
        for spelling in spellings:
            first, last = spelling[0], spelling[-1]
            entries = {**before.get(first, {}), silence: [pause]}
            if len(spelling) == 1:
                heads = []
                for left, sources in entries.items():
                    for right in rights:
                        heads.append(graph.add((SINGLE, first, left, right), word, sources))
                        endings[right].setdefault(last, []).append(heads[-1])
            else:
                heads = tail = [
                    graph.add((BEGIN, first, left, spelling[1]), word, sources)
                    for left, sources in entries.items()
                ]
                for left, phone, right in zip(spelling, spelling[1:], spelling[2:], strict=False):
                    tail = [graph.add((INTERNAL, phone, left, right), word, tail)]
                for right in rights:
                    node = graph.add((END, last, spelling[-2], right), word, tail)
                    endings[right].setdefault(last, []).append(node)
            if word == 0:
                initial += heads
        pause = graph.add(pause_context, PAUSE, _before_pause(endings, silence))
    return TranscriptGraph(
        units=phones.unit_in_context[tuple(np.array(graph.contexts).T)],
        words=np.array(graph.words, np.int32),
        sources=np.array(graph.sources, np.int32),
        offsets=np.array(graph.offsets, np.int32),
        initial=np.array(initial, np.int32),
        final=np.array([*_before_pause(endings, silence), pause], np.int32),
    )


def _before_pause(endings: dict[int, dict[int, list[int]]], silence: int) -> list[int]:
    return [node for nodes in endings.get(silence, {}).values() for node in nodes]
