"""The peak memory of a whole training, on some clips and on several copies of them.

    python -m benchmarks.tuning.memory CORPORA WORK

The copies have other names, so nothing is shared, and the longest clip is the same in both.
"""

import multiprocessing
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.speech.data import SpokenClip
from benchmarks.tuning.sets import Speech
from crowdscribe.audio.files import read_samples
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.registry import PARAKEET, drafting_model
from crowdscribe.engines.training_folder import TrainingFolder

CLIPS, DEV_CLIPS, COPIES = 160, 20, 8


def peak_of(train: list[SpokenClip], dev: list[SpokenClip], work: Path) -> tuple[float, float]:
    """In GB: of memory, and of what is kept on disk."""
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        folder = TrainingFolder(Path(scratch))
        utterances = [
            Utterance(folder.sound(str(at), partial(read_samples, clip.audio)), clip.gold)
            for at, clip in enumerate([*train, *dev])
        ]
        trainer = drafting_model(PARAKEET, "en").trainer()
        folder.train(
            "", trainer, utterances[: len(train)], utterances[len(train) :], lambda _: None
        )
        kept = sum(path.stat().st_size for path in Path(scratch).iterdir())
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, kept / 2**30


def main(corpora: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    speech = Speech(corpora, work, "accented")
    dev = [clip for clip in speech.clips if clip.name in speech.dev][:DEV_CLIPS]
    clips = Random(0).sample([c for c in speech.clips if c.name not in speech.dev], CLIPS)
    for train in (clips, clips * COPIES):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            memory, disk = pool.submit(peak_of, train, dev, work).result()
        minutes = sum(clip.seconds for clip in train) / 60
        print(
            f"{minutes:.0f} minutes: a peak of {memory:.2f} GB, and {disk:.2f} on disk", flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
