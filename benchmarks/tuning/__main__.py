"""What fine-tuning Parakeet gains on speakers that it has not heard, and what it costs elsewhere.

    python -m benchmarks.tuning CORPORA WORK [RUN...] [--dev-only]

A run takes about ten CPU minutes, and goes on where it was stopped. The babble and the careless
answers are simulated. The crowd heard the clips without the babble.
"""

import argparse
import hashlib
import json
import resource
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from benchmarks.tuning.marks import agreement_with_typists
from benchmarks.tuning.sets import Lesson, Speech
from crowdscribe.engines.interface import FineTuner, Progress, Tuned
from crowdscribe.engines.registry import PARAKEET, drafting_model
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.metrics.significance import Interval, paired_test, rate_interval

RUNS: dict[str, tuple[str, Callable[[Speech], Lesson]]] = {
    "accented": ("accented", Speech.gold),
    "babble": ("babble", Speech.crowd),
    "babble-gold": ("babble", Speech.gold),
    "careless": ("babble", lambda speech: speech.crowd(careless=True)),
    "careless-unweighted": ("babble", lambda speech: speech.crowd(careless=True, weighted=False)),
    "clean": ("clean", Speech.crowd),
}


def tune(speech: Speech, lesson: Lesson, trainer: FineTuner) -> Tuned:
    def report(progress: Progress) -> None:
        if progress.done == progress.total or progress.done % 40 == 0:
            recent = progress.losses[-40:]
            loss = sum(recent) / max(len(recent), 1)
            print(*progress[:3], f"loss {loss:.3f}", *progress.checks, file=sys.stderr, flush=True)

    return speech.folder.train(speech.condition, trainer, *lesson, report)


def texts_of(speech: Speech, trainer: FineTuner, adapter: bytes | None) -> list[str]:
    def transcribed() -> bytes:
        sounds = map(speech.sound, speech.test)
        return json.dumps(list(trainer.transcribe(sounds, adapter))).encode()

    key = f"{speech.condition} {len(speech.test)} {hashlib.sha256(adapter or b'').hexdigest()}"
    return json.loads(speech.folder.cached(key, transcribed))


def errors_of(speech: Speech, texts: list[str]) -> list[int]:
    pairs = zip(speech.test, texts, strict=True)
    return [compare_texts(" ".join(clip.gold), text, "en").errors for clip, text in pairs]


def _percent(rate: Interval) -> str:
    return f"{100 * rate.estimate:.2f} ({100 * rate.low:.2f} to {100 * rate.high:.2f})"


def compared(speech: Speech, errors: list[int], others: list[int]) -> str:
    words = [len(clip.gold) for clip in speech.test]
    return (
        f"{_percent(rate_interval(others, words))} -> {_percent(rate_interval(errors, words))}; "
        f"change {_percent(paired_test(errors, others, words).difference)}, "
        f"{1 - sum(errors) / sum(others):.1%} fewer errors"
    )


def main(corpora: Path, work: Path, runs: list[str], dev_only: bool) -> None:
    speech_in = cache(lambda condition: Speech(corpora, work, condition))
    found = {}
    for name in runs:
        speech = speech_in(RUNS[name][0])
        lesson, began = RUNS[name][1](speech), time.process_time()
        trainer = drafting_model(PARAKEET, "en").trainer()
        tuned = tune(speech, lesson, trainer)
        minutes = [sum(c.seconds for c in own) / 60 for own in (speech.clips, speech.test)]
        print(
            f"{name}: {minutes[0]:.1f} minutes with the dev clips; {tuned.left_out} left out; dev "
            f"errors {sum(tuned.base_errors)} -> {sum(tuned.errors)} of {sum(tuned.words)} words; "
            f"kept the {'adapted model' if tuned.improved else 'base'}; "
            f"{(time.process_time() - began) / 60:.1f} CPU minutes in this sitting, "
            f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB",
            flush=True,
        )
        if dev_only:
            continue
        adapter = tuned.adapter if tuned.improved else None
        for own in dict.fromkeys([speech, speech_in("clean")]):
            texts = [texts_of(own, trainer, one) for one in (None, adapter)]
            base, adapted = (errors_of(own, one) for one in texts)
            print(f"  {own.condition}, {len(own.test)} clips: {compared(own, adapted, base)}")
            found.setdefault(name, adapted)
        before, after = (agreement_with_typists(corpora, own.test, one) for one in texts)
        print(f"  clean punctuation: {before} -> {after}", flush=True)
    for name, other in [("babble", "babble-gold"), ("careless", "careless-unweighted")]:
        if {name, other} <= found.keys():
            print(f"{other} -> {name}: {compared(speech_in('babble'), found[name], found[other])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=", ".join(RUNS))
    parser.add_argument("--dev-only", action="store_true", help="Leave the test clips unseen.")
    arguments = parser.parse_args()
    main(arguments.corpora, arguments.work, arguments.runs or list(RUNS), arguments.dev_only)
