"""The two systems that the A* paper compares itself with, rebuilt from its sections 2.1 and 2.2."""

import math
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from crowdscribe.captions.words import TypedWord
from crowdscribe.text.ngrams.trigrams import Trigrams
from crowdscribe.text.normalise import spoken_words

MIN_VOTES = 2
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (x + y / 3, y) for y, row in enumerate(_ROWS) for x, key in enumerate(row)}
_KEYS[" "] = (4, 6)
# MUSCLE knows the 20 amino acids, so the rarest letters share a symbol with a key nearby.
_SYMBOLS = dict(zip(" etaoinshrdlcumwfgyp", "ARNDCQEGHILKMFPSTWYV", strict=True))
_SHARED = {"b": "g", "v": "f", "k": "l", "j": "h", "x": "c", "q": "w", "z": "s"}


def muscle_on_letters(typed: list[TypedWord], chunk: float = 15, gap_open: float = -6) -> list[str]:
    """Aligns each chunk's letters, with keyboard distances as costs, and votes on each column."""
    letters = []
    with tempfile.TemporaryDirectory() as folder:
        matrix = Path(folder, "keyboard")
        matrix.write_text(_keyboard_matrix())
        command = ["muscle3", "-quiet", "-seqtype", "protein", "-matrix", str(matrix)]
        command += ["-gapopen", str(gap_open), "-gapextend", "-0.1", "-center", "0"]
        for _, words in groupby(typed, lambda word: word.time // chunk):
            texts: dict[str, str] = defaultdict(str)
            for word in words:
                texts[word.worker] += "".join(f"{each} " for each in spoken_words(word.word))
            for column in zip(*_aligned(command, list(filter(None, texts.values()))), strict=True):
                letter, votes = Counter(filter(None, column)).most_common(1)[0]
                letters += [letter] * (votes >= MIN_VOTES)
            letters.append(" ")
    return "".join(letters).split()


def _keyboard_matrix() -> str:
    def score(one: str, other: str) -> int:
        return 3 if one == other else -min(math.ceil(math.dist(_KEYS[one], _KEYS[other])), 4)

    rows = [
        symbol + "".join(f"{score(key, other):3}" for other in _SYMBOLS)
        for key, symbol in _SYMBOLS.items()
    ]
    return "\n".join(["   " + "  ".join(_SYMBOLS.values()), *rows, ""])


def _aligned(command: list[str], texts: list[str]) -> list[list[str]]:
    """Each text's own letters, with "" for a gap."""
    if len(texts) < 2:
        return []
    fasta = "".join(
        f">{number}\n{''.join(_SYMBOLS.get(_SHARED.get(key, key), 'X') for key in text)}\n"
        for number, text in enumerate(texts)
    )
    output = subprocess.run(command, input=fasta.encode(), capture_output=True, check=True).stdout
    rows = []
    for record in output.decode().split(">")[1:]:
        number, *lines = record.split()
        own = iter(texts[int(number)])
        rows.append(["" if symbol == "-" else next(own) for symbol in "".join(lines)])
    return rows


@dataclass(eq=False)
class _Node:
    time: float
    spellings: dict[str, str] = field(default_factory=dict)  # by typist
    links: Counter["_Node"] = field(default_factory=Counter)

    @property
    def word(self) -> str:
        return Counter(self.spellings.values()).most_common(1)[0][0]


def greedy_graph(
    typed: list[TypedWord], model: Trigrams, window: float = 3, language: float = 0.05
) -> list[str]:
    """Equivalent words share a node, links follow each typist, and one greedy walk reads it out."""
    nodes: list[_Node] = []
    last: dict[str, _Node] = {}
    for worker, time, text in typed:
        for word in spoken_words(text):
            followers = (
                [node for node, _ in last[worker].links.most_common()] if last.get(worker) else []
            )
            equivalents = (
                node
                for node in [*followers, *nodes[:-80:-1]]
                if time - node.time <= window
                and worker not in node.spellings
                and Levenshtein.normalized_distance(node.word, word) <= 0.25
            )
            if (node := next(equivalents, None)) is None:
                nodes.append(node := _Node(time))
            node.spellings[worker] = word
            if worker in last:
                last[worker].links[node] += 1
            last[worker] = node
    return _walk([node for node in nodes if len(node.spellings) >= MIN_VOTES], model, language)


def _walk(unread: list[_Node], model: Trigrams, language: float) -> list[str]:
    words: list[str] = []
    links: Counter[_Node] = Counter()
    while unread:
        choices = [node for node in unread[:20] if links[node]] or unread[:1]
        scores = [
            links[node] + language * max(model.log_prob(words, node.word), -15) for node in choices
        ]
        node = choices[scores.index(max(scores))]
        words.append(node.word)
        unread = [other for other in unread if other is not node and other.time > node.time - 1]
        links = node.links
    return words
