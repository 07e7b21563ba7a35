"""What else the recogniser thought of while it heard each word, from pocketsphinx's lattice."""

import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from pocketsphinx import Decoder

from crowdscribe.audio.samples import Seconds
from crowdscribe.engines.interface import FAINTEST, HeardWord

_MOST_RIVALS = 25
_NODE = re.compile(r"^I=(\d+)\tt=(\S+)\tW=(\S+)", re.MULTILINE)
_LINK = re.compile(r"\tS=(\d+)\tE=(\d+)\t\S+\tp=(\S+)")


def with_rivals(words: list[HeardWord], decoder: Decoder, start: Seconds) -> list[HeardWord]:
    """The decoder has just ended an utterance, which began at `start` and has these words."""
    spans = _spans(decoder) if words else {}
    described = []
    for word in words:
        rivals: dict[str, float] = defaultdict(float)
        begins, ends = word.start - start, word.end - start
        for (first, last, rival), probability in spans.items():
            if 2 * (min(last, ends) - max(first, begins)) >= min(last - first, ends - begins):
                rivals[rival] += probability
        likeliest = Counter(rivals).most_common(_MOST_RIVALS)
        rounded = {rival: float(f"{min(share, 1):.2g}") for rival, share in likeliest}
        described.append(word._replace(rivals=rounded))
    return described


def _spans(decoder: Decoder) -> dict[tuple[Seconds, Seconds, str], float]:
    """The posterior probability of each word's having been said from one time to another."""
    decoder.get_prob()  # This is what computes them.
    lattice = decoder.get_lattice()
    if lattice is None:
        return {}
    with tempfile.TemporaryDirectory() as folder:  # The binding gives a lattice only as a file.
        lattice.write_htk(f"{folder}/lattice")
        text = Path(folder, "lattice").read_text("utf-8", errors="replace")
    nodes = {number: (float(time), word) for number, time, word in _NODE.findall(text)}
    spans: dict[tuple[Seconds, Seconds, str], float] = defaultdict(float)
    for source, target, probability in _LINK.findall(text):
        first, word = nodes[source]
        if float(probability) >= FAINTEST and not word.startswith("!"):
            spans[first, nodes[target][0], word] += float(probability)
    return spans
