"""Accuracy and delay of live captions on CORPORA/captions, whose typing is simulated."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.captions.baselines import greedy_graph, muscle_on_letters
from benchmarks.captions.systems import BEST, System, live, scored, whole, words_of
from benchmarks.captions.talks import HELD_OUT, TUNING, Talk, talks
from crowdscribe.captions.captioner import Update
from crowdscribe.captions.methods import live_captioner
from crowdscribe.captions.replay import fixed_words, replay
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.engines.english import english_trigrams


def print_row(name: str, material: Sequence[Talk], system: System) -> None:
    result = scored(material, system)
    print(f"| {name} | {result.wer:.1f} | {result.bleu:.1f} | {result.f_measure:.1f} |", flush=True)


def delays(talk: Talk, updates: list[tuple[float, Update]]) -> list[tuple[float, float]]:
    """For each word that was fixed right: seconds from its being said to first shown, and to fixed.

    A word is first shown when the right word first stands within a second of its final time.
    """
    fixed = [(now, word) for now, update in updates for word in update.fixed]
    showings: dict[str, list[tuple[float, float]]] = {}
    for now, update in updates:
        for word in [*update.fixed, *update.provisional]:
            showings.setdefault(word.word, []).append((now, word.end))
    found = []
    edits = Levenshtein.editops(words_of(talk.gold), [word.word for _, word in fixed])
    for in_gold, in_captions, size in edits.as_matching_blocks():
        for step in range(size):
            said, (fixed_at, word) = talk.gold[in_gold + step].end, fixed[in_captions + step]
            shown_at = next(now for now, end in showings[word.word] if abs(end - word.end) < 1)
            found.append((shown_at - said, fixed_at - said))
    return found


def report_best(material: Sequence[Talk], sound: bool) -> str:
    """Prints its row, and returns a line on its delays."""
    hypotheses = {talk.name: talk.hypotheses if sound else [] for talk in material}
    began = time.process_time()
    updates = {
        talk.name: list(
            replay(live_captioner(BEST, english_trigrams()), talk.typed, hypotheses[talk.name])
        )
        for talk in material
    }
    each = 1000 * (time.process_time() - began) / sum(map(len, updates.values()))
    name = f"`best`, {'with' if sound else 'without'} sound"
    print_row(name, material, lambda talk: words_of(fixed_words(updates[talk.name])))
    shown, fixed = np.array(
        [row for talk in material for row in delays(talk, updates[talk.name])]
    ).T
    return (
        f"{name}: first shown after a median of {np.median(shown):.1f} s; fixed after a median of"
        f" {np.median(fixed):.1f} s, 95% within {np.percentile(fixed, 95):.1f} s;"
        f" {each:.1f} ms of CPU an update"
    )


def report(material: Sequence[Talk]) -> None:
    systems: dict[str, System] = {
        "One typist": lambda talk: [word.word for word in talk.typed_by(talk.typists[:1])],
        "MUSCLE on letters": lambda talk: muscle_on_letters(talk.typed),
        "Greedy graph": lambda talk: greedy_graph(talk.typed, english_trigrams()),
        "`astar`, 15 s, threshold 1": live(CaptionSettings(Method.ASTAR, min_votes=1)),
        "`astar`, 10 s, threshold 2": live(CaptionSettings(Method.ASTAR, chunk=10)),
        "`astar`, 15 s, threshold 2": live(CaptionSettings(Method.ASTAR)),
        "`astar-lm`, 15 s": live(CaptionSettings(Method.ASTAR_LM)),
        "The recogniser alone": lambda talk: words_of(talk.heard),
        "`astar`, as a whole": whole(CaptionSettings(Method.ASTAR)),
        "`best`, without sound, as a whole": whole(BEST),
        "`best`, with sound, as a whole": whole(BEST, sound=True),
    }
    print("| System | WER | BLEU | F-measure |\n|---|--:|--:|--:|")
    for name, system in systems.items():
        print_row(name, material, system)
    print(*[report_best(material, sound) for sound in (False, True)], sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path, help="a folder for the recogniser's output")
    options = parser.parse_args()
    print("The typing is simulated. These two talks were not used for tuning:", *HELD_OUT)
    report(talks(options.corpora, options.cache, HELD_OUT))
    print("On all four talks, since nothing in it is tuned:")
    everything = talks(options.corpora, options.cache, TUNING + HELD_OUT)
    print_row("`astar`, 15 s, threshold 2", everything, live(CaptionSettings(Method.ASTAR)))
