"""Draws the A* paper's Figures 5 and 6 on the held-out talks, whose typing is simulated."""

import argparse
import random
import time
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.captions.systems import live, scored, words_of
from benchmarks.captions.talks import HELD_OUT, Talk, talks
from crowdscribe.captions.methods import live_captioner
from crowdscribe.captions.replay import fixed_words, replay
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.engines.english import english_trigrams

WEIGHTS = (1.8, 2, 2.5, 3, 4, 6, 8)
CHUNKS = (5, 10, 15, 20, 40, 60)
CREWS_OF_A_SIZE = 3
QUICK_TICK = 5


def by_weight_and_chunk(material: Sequence[Talk], by_weight: Axes, by_chunk: Axes) -> None:
    wer, milliseconds = {}, {}
    live(CaptionSettings(Method.ASTAR))(material[0])  # Compiles the search.
    for chunk in CHUNKS:
        chunks = sum(talk.typed[-1].time // chunk + 1 for talk in material)
        for weight in WEIGHTS:
            system = live(CaptionSettings(Method.ASTAR, chunk=chunk, heuristic_weight=weight))
            began = time.process_time()
            words = {talk.name: system(talk) for talk in material}
            milliseconds[chunk, weight] = 1000 * (time.process_time() - began) / chunks
            wer[chunk, weight] = scored(material, lambda talk, words=words: words[talk.name]).wer
        times, rates = ([each[chunk, w] for w in WEIGHTS] for each in (milliseconds, wer))
        print(f"chunk {chunk}:", *(f"w={w}: {wer[chunk, w]:.1f}" for w in WEIGHTS))
        by_weight.plot(times, rates, marker=".", label=f"{chunk} s chunks")
        by_weight.plot(times[0], rates[0], "ko", fillstyle="none")
    for weight in (1.8, 2.5, 4, 8):
        by_chunk.plot(CHUNKS, [wer[c, weight] for c in CHUNKS], marker=".", label=f"w = {weight}")
    by_weight.set(xscale="log", xlabel="CPU ms a chunk", title="astar: w from 1.8 (ringed) to 8")
    by_chunk.set(xlabel="Seconds in a chunk", title="astar: chunk size")


def by_typists(material: Sequence[Talk], axes: Axes) -> None:
    def caption(talk: Talk, method: Method, sound: bool, crew: Sequence[str]) -> list[str]:
        captioner = live_captioner(CaptionSettings(method), english_trigrams())
        hypotheses = talk.hypotheses if sound else []
        return words_of(fixed_words(replay(captioner, talk.typed_by(crew), hypotheses, QUICK_TICK)))

    everyone, generator, crews = material[0].typists, random.Random(0), {}
    for size in range(1, len(everyone) + 1):
        possible = list(combinations(everyone, size))
        crews[size] = generator.sample(possible, min(CREWS_OF_A_SIZE, len(possible)))
    for name, method, sound in [
        ("astar", Method.ASTAR, False),
        ("best, without sound", Method.BEST, False),
        ("best, with sound", Method.BEST, True),
    ]:
        system = partial(caption, method=method, sound=sound)
        rates = [
            fmean(scored(material, partial(system, crew=crew)).wer for crew in some)
            for some in crews.values()
        ]
        print(f"{name}:", *(f"{rate:.1f}" for rate in rates))
        axes.plot(list(crews), rates, marker=".", label=name)
    axes.set(xlabel="Typists", title="Number of typists", ylim=(0, 102))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path, help="a folder for the recogniser's output")
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    held_out = talks(options.corpora, options.cache, HELD_OUT)
    figure = Figure((12, 4), layout="constrained")
    panels = figure.subplots(1, 3)
    by_weight_and_chunk(held_out, *panels[:2])
    by_typists(held_out, panels[2])
    for panel in panels:
        panel.set_ylabel("WER, % (simulated typing)")
        panel.spines[["top", "right"]].set_visible(False)
        panel.legend(frameon=False, fontsize="small")
    figure.savefig(options.picture, dpi=100)
