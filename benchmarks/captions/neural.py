"""Captions that Parakeet leads, with simulated typing and simulated babble.

    python -m benchmarks.captions.neural CORPORA WORK [--tune ROUNDS]

It replays the held-out talks, and each window's reading comes as late as it does on one core.
`--tune` searches for `costs.LED` on the first talk. Reading the windows takes 14 CPU minutes, once.
"""

import argparse
import random
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean, median

import numpy as np

from benchmarks.captions.talks import HELD_OUT, TUNING, Talk, talks
from benchmarks.captions.windows import KeptParakeet, sound_of
from crowdscribe.captions.best.captioner import BestCaptioner
from crowdscribe.captions.best.costs import LED, Costs
from crowdscribe.captions.best.prompt import PromptCaptioner
from crowdscribe.captions.methods import (
    LED_HOLD,
    LED_PATIENCE,
    LIVE_HOLD,
    as_fixed_live,
    live_captioner,
)
from crowdscribe.captions.replay import fixed_words, replay
from crowdscribe.captions.settings import CaptionSettings
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.engines.english import english_trigrams
from crowdscribe.engines.interface import PartialHypothesis
from crowdscribe.engines.neural.listener import NeuralListener
from crowdscribe.engines.streams import in_blocks
from crowdscribe.engines.training_folder import TrainingFolder
from crowdscribe.text.metrics.scoring import score

READING_TAKES = 0.7  # seconds
_LEADING = CaptionSettings(neural=True)
_SPREAD, _STEP, _QUICK_TICK, _QUICK_BEAM = 0.3, 0.08, 1, 16


@cache
def heard(talk: Talk, condition: str) -> list[PartialHypothesis]:
    model = KeptParakeet(TrainingFolder(talk.cache / "captions"))
    model.read_ahead(sound := sound_of(talk.folder.parent, talk.name, condition))
    listener = NeuralListener(model)
    news = [*(listener.hear(*block) for block in in_blocks([sound])), listener.finish()]
    return [one._replace(heard_until=one.heard_until + READING_TAKES) for one in news]


def careless(talk: Talk, count: int) -> list[TypedWord]:
    """At a real typist's times, they type the talk's words in no order."""
    generator, words = random.Random(count), [word.word for word in talk.gold]
    return [
        TypedWord(f"careless {word.worker}", word.time, generator.choice(words))
        for word in talk.typed_by(talk.typists[-count:])
    ]


def wer(captions: dict[Talk, list[CaptionWord]]) -> float:
    gold = {talk.name: " ".join(word.word for word in talk.gold) for talk in captions}
    texts = {talk.name: " ".join(word.word for word in own) for talk, own in captions.items()}
    return score(gold, texts).wer


def crews(talk: Talk, size: int) -> list[list[TypedWord]]:
    every = list(combinations(talk.typists, size))
    return [talk.typed_by(crew) for crew in random.Random(0).sample(every, min(len(every), 3))]


def report(material: list[Talk]) -> None:
    def led(condition: str, typing: dict[Talk, list[TypedWord]]) -> float:
        found, delays = {}, []
        for talk, typed in typing.items():
            captioner = live_captioner(_LEADING, english_trigrams())
            updates = list(replay(captioner, typed, heard(talk, condition)))
            delays += [now - word.end for now, update in updates for word in update.fixed]
            found[talk] = fixed_words(updates)
        fixed_after.append(median(delays))
        return wer(found)

    def typings(size: int) -> Iterator[dict[Talk, list[TypedWord]]]:
        for own in zip(*(crews(talk, size) for talk in material), strict=True):
            yield dict(zip(material, own, strict=True))

    fixed_after: list[float] = []
    for condition in ("clean", "babble"):
        for size in (0, 1, 3, 7):
            rates = [led(condition, typing) for typing in typings(size)]
            print(
                f"{condition}, {size} typists: WER {fmean(rates):.2f}, at worst {max(rates):.2f}; "
                f"fixed after a median of {fixed_after[-1]:.1f} s",
                flush=True,
            )
        for good, bad in [(0, 3), (3, 3)]:
            typing = {t: t.typed_by(t.typists[:good]) + careless(t, bad) for t in material}
            print(f"{condition}, {good} typists and {bad} careless: {led(condition, typing):.2f}")
    alone = [
        wer({t: as_fixed_live(CaptionSettings(), english_trigrams(), own[t]) for t in own})
        for own in typings(3)
    ]
    print(f"3 typists with no sound: {fmean(alone):.2f}")


def tune(talk: Talk, rounds: int) -> Iterator[Costs]:
    """As `benchmarks.captions.tuning` does, on a minute and a half at a time, mostly in babble."""
    generator, noise = random.Random(0), np.random.default_rng(0)
    logs, path = np.zeros(len(LED)), []

    def errors(costs: np.ndarray) -> float:
        search = BestCaptioner("en", english_trigrams(), LIVE_HOLD, _QUICK_BEAM, 1, Costs(*costs))
        captioner = PromptCaptioner(search, LED_HOLD, LED_PATIENCE)
        words = fixed_words(replay(captioner, typed, news, _QUICK_TICK))
        said, written = (
            {"": " ".join(w.word for w in own if start < w.end < start + 90)}
            for own in (talk.gold, words)
        )
        return score(said, written).wer + 3

    for _ in range(rounds):
        start = generator.uniform(0, 210)
        condition = generator.choice(["clean", "babble", "babble"])
        crew = talk.typed_by(generator.sample(talk.typists, generator.choice([1, 3, 3, 3, 5])))
        crew += careless(talk, 2) * (generator.random() < 0.2)
        typed = [word for word in crew if start - 5 < word.time < start + 95]
        news = [one for one in heard(talk, condition) if start - 5 < one.heard_until < start + 95]
        change = noise.normal(size=len(logs))
        ahead, behind = (errors(LED * np.exp(logs + s * _SPREAD * change)) for s in (1, -1))
        logs = logs - _STEP * np.clip(5 * np.log(ahead / behind), -1, 1) * change
        path.append(logs)
        if len(path) % 50 == 0:
            settled = LED * np.exp(np.mean(path[len(path) // 2 :], axis=0))
            yield Costs(*(float(f"{value:.2g}") for value in settled))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--tune", type=int, metavar="ROUNDS")
    options = parser.parse_args()
    if options.tune:
        for costs in tune(talks(options.corpora, options.work, TUNING)[0], options.tune):
            print(costs, flush=True)
    else:
        report(talks(options.corpora, options.work, HELD_OUT))
