"""The A* aligner's speed and accuracy, and with --tune the search for its settings on dev."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean, median

from crowdscribe.fusion.astar.alignment import (
    PARTIAL_CAPTIONS,
    WHOLE_TRANSCRIPTS,
    AstarSettings,
    align,
)
from crowdscribe.fusion.astar.vote import VotedColumn, fuse_by_astar, vote
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.normalise import spoken_words
from testkit.crowd_data import DEV_SPLITS, CrowdSet, read_set

Clip = tuple[list[list[str]], list[str]]  # the answers' words, and gold


def clips_of(crowd: CrowdSet) -> list[Clip]:
    typed = defaultdict(list)
    for answer in crowd.answers:
        typed[answer.clip].append(spoken_words(answer.text))
    return [(typed[clip], spoken_words(gold)) for clip, gold in crowd.gold.items()]


def kept(columns: Sequence[VotedColumn]) -> list[str]:
    return [column.winner for column in columns if column.winner]


def simulated_caption(
    passage: Sequence[str], coverage: float, generator: random.Random
) -> list[str]:
    """Forty words in runs of five, of which one in ten has lost a letter."""
    runs = sorted(generator.sample(range(round(8 / coverage)), 8))
    words = [word for run in runs for word in passage[5 * run : 5 * run + 5]]
    return [word[:-1] or word if generator.random() < 0.1 else word for word in words]


def report_speed(corpora: Path) -> None:
    text = " ".join(read_set(corpora, "dev-clean").gold.values()).split()
    generator = random.Random(0)
    align([["compile"], ["first"]], PARTIAL_CAPTIONS)
    for coverage in (0.4, 0.8):
        times, bounded = [], []
        for start in range(0, 20_000, 100):
            passage = text[start : start + 100]
            captions = [simulated_caption(passage, coverage, generator) for _ in range(10)]
            began = time.process_time()
            bounded.append(align(captions, PARTIAL_CAPTIONS).bounded)
            times.append(1000 * (time.process_time() - began))
        print(
            f"10 simulated captions of 40 words, each covering {coverage:.0%}, w = 2.5:"
            f" median {median(times):.1f} ms, worst {max(times):.1f} ms,"
            f" {bounded.count(False)} of {len(times)} fell back"
        )


def mean_wers(
    clips: Sequence[Clip], count: int, settings: AstarSettings, gap_votes: Sequence[float]
) -> list[float]:
    """With each clip's first `count` answers, weighted equally, for each weight of a gap's vote."""
    variants = [replace(settings, gap_vote=gap_vote) for gap_vote in gap_votes]
    rates = []
    for answers, gold in clips:
        typed = [words for words in answers[:count] if words]
        columns = [column.words for column in fuse_by_astar(typed, settings)]
        fused = [kept(vote(columns, [1] * len(typed), variant)) for variant in variants]
        rates.append([compare(gold, words).wer for words in fused])
    return [100 * fmean(column) for column in zip(*rates, strict=True)]


def report_transcripts(corpora: Path) -> None:
    clips = clips_of(read_set(corpora, "librispeech"))
    for name, settings in (("Whole-transcript", WHOLE_TRANSCRIPTS), ("Caption", PARTIAL_CAPTIONS)):
        seven, three = (mean_wers(clips, n, settings, [settings.gap_vote])[0] for n in (7, 3))
        print(f"{name} settings on librispeech: WER {seven:.2f} with 7 answers, {three:.2f} with 3")


def tune(corpora: Path) -> None:
    clips = [clip for name in DEV_SPLITS for clip in clips_of(read_set(corpora, name))[::4]]
    gap_votes = (0.3, 0.45, 0.7, 0.9)
    print("w\tgap_open\tgap_extend\tgap_vote\twer_7\twer_3")
    for weight, (opening, extending) in product(
        (1.2, 2.5), [(0.5, 0.3), (0.55, 0.55), (0.7, 0.4), (0.7, 0.7), (1, 0.6), (1, 1)]
    ):
        settings = AstarSettings(weight, opening, extending, min_votes=1)
        rates = (mean_wers(clips, count, settings, gap_votes) for count in (7, 3))
        for gap_vote, seven, three in zip(gap_votes, *rates, strict=True):
            print(f"{weight}\t{opening}\t{extending}\t{gap_vote}\t{seven:.2f}\t{three:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--tune", action="store_true")
    arguments = parser.parse_args()
    for report in [tune] if arguments.tune else [report_speed, report_transcripts]:
        report(arguments.corpora)
