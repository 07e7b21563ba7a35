"""`crowdscribe adapt` on crowd transcripts, beside SphinxTrain, judged by stock pocketsphinx."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

from benchmarks.speech.data import (
    SpokenClip,
    read_clips,
    spoken_by,
    stock_transcripts,
    through_telephone,
)
from benchmarks.speech.sphinxtrain import solve_mllr
from crowdscribe.audio.files import read_samples
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.sphinx.adaptation.estimation import estimate
from crowdscribe.engines.sphinx.adaptation.recipes import GLOBAL_MLLR
from crowdscribe.engines.sphinx.adaptation.spool import spooled
from crowdscribe.engines.sphinx.adaptation.statistics import accumulate
from crowdscribe.engines.sphinx.features import cepstra
from crowdscribe.engines.sphinx.model import load_model
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.fusion.pipeline import fuse
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.metrics.significance import Interval, paired_test, rate_interval

TELEPHONE_TRAINING = ("121", "260", "1320", "1995", "4992", "7021", "8555")


@dataclass(frozen=True)
class Trial:
    """One model's clips. What is made for it stays in its folder, and is not made again."""

    training: Sequence[SpokenClip]
    test: Sequence[SpokenClip]
    answers: Sequence[Answer]
    folder: Path

    @cached_property
    def own_answers(self) -> list[Answer]:
        names = {clip.name for clip in self.training}
        return [answer for answer in self.answers if answer.clip in names]

    @cached_property
    def utterances(self) -> list[Utterance]:
        fused = fuse(self.own_answers)
        spoken = [
            Utterance(read_samples(clip.audio), fused[clip.name].text.split())
            for clip in self.training
        ]
        utterances = spooled(spoken, BytesIO())
        for utterance in utterances:  # Both systems are timed from the cepstra on.
            cepstra(load_model(), utterance.sound)
        return utterances

    def by_default(self) -> dict[str, Path]:
        table, model = self.folder / "answers.tsv", self.folder / "default"
        if not model.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            rows = ((answer.clip, answer.worker, answer.text) for answer in self.own_answers)
            table.write_text("".join(tsv_lines(("clip", "worker", "text"), rows)), encoding="utf-8")
            options = ["--audio", self.training[0].audio.parent, "-o", model, "--acoustic-only"]
            subprocess.run(
                [sys.executable, "-m", "crowdscribe", "adapt", table, *map(str, options)],
                check=True,
            )
        return {"hmm": model / "acoustic"}

    def by_global_mllr(self) -> dict[str, Path]:
        base, utterances = load_model(), self.utterances
        accumulate(base, utterances[:1])  # Loads the compiled code and the dictionary.
        began = time.process_time()
        adapted = estimate(base, accumulate(base, utterances), GLOBAL_MLLR)
        (self.folder / "global.seconds").write_text(str(time.process_time() - began))
        adapted.acoustic.write(self.folder / "global")
        return {"hmm": self.folder / "global"}

    def by_sphinxtrain(self) -> dict[str, Path]:
        seconds = solve_mllr(load_model(), self.utterances, self.folder / "sphinxtrain")
        (self.folder / "sphinxtrain.seconds").write_text(str(seconds))
        return {"mllr": self.folder / "sphinxtrain" / "mllr"}


SYSTEMS: dict[str, Callable[[Trial], dict[str, Path]]] = {
    "baseline": lambda trial: {},
    "sphinxtrain": Trial.by_sphinxtrain,
    "global": Trial.by_global_mllr,
    "default": Trial.by_default,
}
SPEAKERS = {
    "per-speaker": ("121", "1995", "4992", "8555"),
    "unseen-speakers": ("908", "2830", "5105", "8455"),
}


def trials_of(task: str, corpora: Path, work: Path) -> list[Trial]:
    clips = read_clips(corpora / "librispeech")
    answers = read_answers(corpora / "librispeech" / "crowd-3.tsv")
    if task == "telephone":
        clips = through_telephone(clips, work / "telephone")
        training = spoken_by(clips, TELEPHONE_TRAINING)[::2]
        test = [clip for clip in clips if clip.speaker not in TELEPHONE_TRAINING][::5]
        return [Trial(training, test, answers, work / "models" / task)]
    by_speaker = {speaker: spoken_by(clips, [speaker]) for speaker in SPEAKERS[task]}
    return [
        Trial([c for n, c in enumerate(own) if n % 3], own[::3], answers, work / "models" / speaker)
        for speaker, own in by_speaker.items()
    ]


def in_percent(interval: Interval) -> str:
    return f"{100 * interval.estimate:.1f} ({100 * interval.low:.1f} to {100 * interval.high:.1f})"


def report(task: str, systems: Sequence[str], corpora: Path, work: Path) -> None:
    trials = trials_of(task, corpora, work)
    words = [len(clip.gold) for trial in trials for clip in trial.test]
    seconds = sum(clip.seconds for trial in trials for clip in trial.training)
    print(f"{task}: {seconds / 60:.1f} minutes of training, {sum(words)} test words")
    errors: dict[str, list[int]] = {}
    for system in dict.fromkeys(["baseline", *systems]):
        errors[system] = []
        for trial in trials:
            trial.folder.mkdir(parents=True, exist_ok=True)
            heard = stock_transcripts(trial.test, work / "decodes", **SYSTEMS[system](trial))
            pairs = zip(trial.test, heard, strict=True)
            errors[system] += [compare(clip.gold, text).errors for clip, text in pairs]
        change = paired_test(errors[system], errors["baseline"], words).difference
        line = f"  {system}: WER {in_percent(rate_interval(errors[system], words))}"
        line += f", against the baseline {in_percent(change)}"
        if system in ("global", "sphinxtrain"):
            spent = sum(float((t.folder / f"{system}.seconds").read_text()) for t in trials)
            line += f", {spent:.1f} CPU seconds"
        print(line, flush=True)


if __name__ == "__main__":
    tasks = [*SPEAKERS, "telephone"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path, help="Keeps models and decodes, so that a run resumes.")
    parser.add_argument("--tasks", nargs="+", choices=tasks, default=tasks)
    parser.add_argument("--systems", nargs="+", choices=list(SYSTEMS), default=list(SYSTEMS))
    given = parser.parse_args()
    for name in given.tasks:
        report(name, given.systems, given.corpora, given.work)
