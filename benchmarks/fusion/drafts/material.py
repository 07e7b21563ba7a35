"""Drafts of the real clips by many machines in many conditions, kept on disk.

    python -m benchmarks.fusion.drafts.material CORPORA WORK [SOURCE...]

It takes about 90 minutes of CPU, and goes on where it was stopped. The noise and the rooms are
simulated. The crowd heard the clips without them, so they stand for speech that people follow and
a machine does not.
"""

import json
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speech.data import SpokenClip, read_clips
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import Samples
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.interface import DraftingModel, HeardWord, Hypothesis
from crowdscribe.engines.neural import folder
from crowdscribe.engines.neural.confidence import Doubts, calibrated
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.registry import PARAKEET, SPHINX, drafting_model
from crowdscribe.engines.sphinx import confidence as sphinx
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.drafts.likelihoods import measure_likelihoods
from testkit import conditions
from testkit.crowd_data import read_set

HELD_OUT_SPEAKERS = {"1284", "2830", "4992", "5683", "908"}
HELD_OUT_MACHINE = "base"
MACHINES = {"parakeet": PARAKEET, "sphinx": SPHINX} | {
    size: f"openai/whisper-{size}" for size in ("tiny", "base", "small")
}
_BABBLERS = 6
_DECIBELS_BELOW = {"babble": 1, "murmur": 5, "chatter": 9}


class Source(NamedTuple):
    machine: str
    condition: str
    every: int  # clips, to bound the time

    def __str__(self) -> str:
        return f"{self.machine}-{self.condition}"

    @property
    def corpus(self) -> str:
        return self.condition if self.condition in ("accented", "spanish") else "librispeech"

    @property
    def family(self) -> str:
        return {"parakeet": folder.PARAKEET, SPHINX: SPHINX}.get(self.machine, folder.WHISPER)

    @property
    def language(self) -> str:
        return "es" if self.corpus == "spanish" else "en"


SOURCES = (
    Source("parakeet", "babble", 2),
    Source("parakeet", "clean", 1),
    Source("parakeet", "murmur", 5),
    Source("parakeet", "reverberation", 5),
    Source("parakeet", "telephone", 7),
    Source("parakeet", "accented", 1),
    Source("parakeet", "spanish", 2),
    Source("tiny", "clean", 2),
    Source("tiny", "chatter", 7),
    Source("tiny", "reverberation", 11),
    Source("tiny", "accented", 6),
    Source("sphinx", "clean", 6),
    Source("base", "clean", 3),
    Source("base", "murmur", 5),
    Source("small", "telephone", 40),
)


def is_held_out(source: Source, clip: SpokenClip) -> bool:
    if source.corpus == "librispeech":
        return clip.speaker in HELD_OUT_SPEAKERS
    # The Spanish prompts have one voice, and all are held out.
    return source.corpus == "spanish" or zlib.crc32(clip.speaker.encode()) % 5 < 2


def records(corpora: Path, work: Path, source: Source) -> Iterator[tuple[SpokenClip, Any]]:
    """Those that have been made."""
    clips = {clip.name: clip for clip in _clips(corpora, source.corpus, source.language)}
    path = work / "drafts" / f"{source}.jsonl"
    for line in path.read_text().splitlines() if path.exists() else ():
        record = json.loads(line)
        yield clips[record["clip"]], record


def doubts_of(record: Any) -> Doubts:
    return Doubts(*(np.array(one) if isinstance(one, list) else one for one in record["doubts"]))


def drafted_of(source: Source, record: Any) -> Drafted:
    """With the present calibration, which may be newer than the record."""
    draft = Draft.from_json(record["draft"])
    if record["doubts"]:
        confidences, missed = calibrated(doubts_of(record), source.family)
        words = [
            HeardWord(word.start, word.end, word.text, {word.text: right} | dict(word.rivals))
            for word, right in zip(draft.words, confidences, strict=True)
        ]
        draft = draft_of(Hypothesis(source.language, words, missed))
    elif source.machine == SPHINX:
        words = [HeardWord(w.start, w.end, w.text, {w.text: w.confidence}) for w in draft.words]
        draft = draft_of(sphinx.calibrated(Hypothesis(source.language, words)))
    return Drafted(draft, source.language, record["likelihoods"])


def make(corpora: Path, work: Path, source: Source) -> None:
    everything = _clips(corpora, source.corpus, source.language)
    done = {clip.name for clip, _ in records(corpora, work, source)}
    # Each source has a shuffle of its own, so that the sparse ones cover different clips.
    order = np.random.default_rng(zlib.crc32(str(source).encode())).permutation(len(everything))
    wanted = [everything[at] for at in order[: len(order) // source.every]]
    if source.machine == HELD_OUT_MACHINE:
        wanted = [everything[at] for at in order if is_held_out(source, everything[at])]
        wanted = wanted[: len(wanted) // source.every]
    if not (wanted := [clip for clip in wanted if clip.name not in done]):
        return
    model = drafting_model(MACHINES[source.machine], source.language)
    (work / "drafts").mkdir(parents=True, exist_ok=True)
    recogniser = model.recogniser()
    recognise = recogniser.decode if source.machine == SPHINX else recogniser.recognise
    with (work / "drafts" / f"{source}.jsonl").open("a") as file:
        for clip in wanted:
            sound = in_condition(clip, source.condition, everything)
            record = _record(model, recognise, sound, _typed(corpora)[clip.name])
            print(json.dumps({"clip": clip.name} | record), file=file, flush=True)


def _record(
    model: DraftingModel, recognise: Callable[..., Any], sound: Samples, typed: list[str]
) -> dict[str, Any]:
    from crowdscribe.engines.neural.recogniser import hear  # Only making drafts needs PyTorch.

    draft = draft_of(recognise(sound))
    record = {"draft": draft.to_json(), "doubts": None, "likelihoods": {}}
    if isinstance(model, NeuralModel) and (heard := hear(model, sound)):
        record["doubts"] = [np.asarray(value).tolist() for value in heard.doubts]
        if typed:
            record["likelihoods"] = measure_likelihoods(draft, typed, model.aligner(sound), "en")
    return record


def in_condition(clip: SpokenClip, condition: str, everything: Sequence[SpokenClip]) -> Samples:
    sound, random = read_samples(clip.audio), np.random.default_rng(zlib.crc32(clip.name.encode()))
    if condition in _DECIBELS_BELOW:
        others = [one.audio for one in everything if one.speaker != clip.speaker]
        chosen = random.choice(len(others), _BABBLERS, replace=False)
        voices = [read_samples(others[at]) for at in chosen]
        return conditions.babble(sound, voices, _DECIBELS_BELOW[condition])
    if condition == "reverberation":
        return conditions.reverberation(sound, random.uniform(0.8, 2), random)
    return conditions.telephone(sound, random) if condition == "telephone" else sound


@cache
def _clips(corpora: Path, corpus: str, language: str) -> list[SpokenClip]:
    return read_clips(corpora / corpus, language)


@cache
def _typed(corpora: Path) -> defaultdict[str, list[str]]:
    texts = defaultdict(list)
    for answer in read_set(corpora, "librispeech").answers:
        texts[answer.clip].append(answer.text)
    return texts


if __name__ == "__main__":
    named = {str(source): source for source in SOURCES}
    for name in sys.argv[3:] or named:
        make(Path(sys.argv[1]), Path(sys.argv[2]), named[name])
