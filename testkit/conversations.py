"""Simulated conversations, joined from clips of people reading alone, and how to mark them."""

import csv
import io
import wave
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples

Row = tuple[float, float, object]  # start, end and speaker

_FRAME = SAMPLE_RATE // 100


def clips_by_reader(folder: Path) -> dict[str, list[Path]]:
    audio = {path.stem: path for path in (folder / "audio").iterdir()}
    clips = defaultdict(list)
    with (folder / "gold.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, dialect="excel-tab"):
            clips[row["speaker"]].append(audio[row["clip"]])
    return dict(clips)


def conversation(
    clips: Mapping[str, Sequence[Path]], seconds: float, random: np.random.Generator
) -> tuple[Samples, list[Row]]:
    """Turns of up to 2 to 8 seconds, in any order, equally loud, and with no pause between."""
    unsaid = {reader: list(random.permutation(np.array(own))) for reader, own in clips.items()}
    order = list(clips)
    sounds, turns, now = [], [], 0.0
    while now < seconds:
        if len(turns) == len(order):
            left = [reader for reader in clips if unsaid[reader]]
            if not (others := [one for one in left if one != order[-1] or len(clips) == 1]):
                break
            order.append(others[random.integers(len(others))])
        reader = order[len(turns)]
        sound = _trimmed(read_samples(unsaid[reader].pop()))
        sound = _trimmed(sound[: int(random.uniform(2, 8) * SAMPLE_RATE)])
        sounds.append(sound * (1500 / sound.std()))
        turns.append((now, now := now + len(sound) / SAMPLE_RATE, reader))
    return np.concatenate(sounds).clip(-32768, 32767).astype(np.int16), turns


def _trimmed(sound: Samples) -> Samples:
    levels = sound[: len(sound) // _FRAME * _FRAME].reshape(-1, _FRAME).std(axis=1)
    loud = np.flatnonzero(levels > np.quantile(levels, 0.95) / 15)
    return sound[loud[0] * _FRAME : (loud[-1] + 1) * _FRAME]


def time_right(truth: Sequence[Row], found: Sequence[Row]) -> tuple[float, float]:
    """Of the seconds in which one person speaks: those given to that person, and all of them.

    Labels are matched one to one. There is no collar, and speech in no clip counts as wrong.
    """
    frames = round(100 * max(end for _, end, _ in [*truth, *found]))
    said, given = speaking(truth, frames), speaking(found, frames)
    alone = said.sum(axis=0) == 1
    shared = said[:, alone] @ given[:, alone].T
    return shared[linear_sum_assignment(shared, maximize=True)].sum() / 100, alone.sum() / 100


def speaking(rows: Iterable[Row], frames: int) -> np.ndarray:
    """A row of ones and zeros for each speaker, in hundredths of a second."""
    by_speaker = defaultdict(lambda: np.zeros(frames))
    for start, end, speaker in rows:
        by_speaker[speaker][round(100 * start) : round(100 * end)] = 1
    return np.array(list(by_speaker.values())).reshape(-1, frames)


def wav(*channels: np.ndarray) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((len(channels), 2, SAMPLE_RATE, 0, "NONE", ""))
        sound.writeframes(np.stack(channels, axis=1).astype("<i2").tobytes())
    return file.getvalue()


def on_own_channels(sound: Samples, turns: Sequence[Row]) -> np.ndarray:
    """A row for each speaker, in order of appearance, which is silent while the others speak."""
    speakers = list(dict.fromkeys(speaker for _, _, speaker in turns))
    channels = np.zeros((len(speakers), len(sound)))
    for start, end, speaker in turns:
        turn = slice(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE))
        channels[speakers.index(speaker), turn] = sound[turn]
    return channels


def with_bleed(channels: np.ndarray, decibels: float, random: np.random.Generator) -> np.ndarray:
    """Each microphone also hears the others, 6 ms late, and a hiss of its own."""
    others = np.roll(channels.sum(axis=0) - channels, 100, axis=1)
    return channels + others * 10 ** (decibels / 20) + random.normal(0, 5, channels.shape)
