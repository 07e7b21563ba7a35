"""`crowdscribe segment` on real meetings, beside pocketsphinx's Segmenter, and on three hours."""

import argparse
import csv
import io
import math
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pocketsphinx import Segmenter

from crowdscribe.audio.files import flac_bytes, read_samples
from crowdscribe.audio.samples import SAMPLE_RATE

Spans = list[tuple[float, float]]
LONG_SECONDS = 3 * 3600


def spans_in(lines: Iterable[str]) -> Spans:
    rows = csv.DictReader(lines, dialect="excel-tab")
    return [(float(row["start"]), float(row["end"])) for row in rows]


def segment(recording: Path) -> Spans:
    command = [sys.executable, "-m", "crowdscribe", "segment", str(recording)]
    return spans_in(subprocess.check_output(command, text=True).splitlines())


def covered(spans: Spans, seconds: float) -> NDArray[np.bool_]:
    hundredths = np.zeros(round(100 * seconds), bool)
    for start, end in spans:
        hundredths[round(100 * start) : round(100 * end)] = True
    return hundredths


def simulate_room(clips: list[Path], path: Path) -> NDArray[np.bool_]:
    """Scraps of read speech, near and far, in an echoing room with noise. Gives where they are."""
    random = np.random.default_rng(0)
    echo = random.normal(0, 0.03, 6400) * np.exp(-np.arange(6400) / 900)
    echo[0] = 1
    parts, marks = [], []
    for clip in random.choice(np.array(clips), 200, replace=False):
        frames = read_samples(clip)[SAMPLE_RATE // 2 :].astype(float)
        frames = frames[: len(frames) // 160 * 160].reshape(-1, 160)[: random.integers(40, 400)]
        levels = frames.std(axis=1)
        first, last = np.flatnonzero(levels > levels.max() / 10)[[0, -1]]
        scrap, pause = frames[first : last + 1].ravel(), random.integers(50, 800)
        parts += [scrap / scrap.std() * 10 ** random.uniform(1.3, 2.7), np.zeros(160 * pause)]
        marks += [True] * (last + 1 - first) + [False] * pause
    dry = np.concatenate(parts)
    sound = np.fft.irfft(np.fft.rfft(dry) * np.fft.rfft(echo, len(dry))) + random.normal(
        0, 20, len(dry)
    )
    path.write_bytes(flac_bytes(sound.astype(np.int16)))
    return np.array(marks)


def report_held_out(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        room = Path(scratch, "room.flac")
        speech = simulate_room(sorted((folder / "audio").iterdir()), room)
        kept = covered(segment(room), len(speech) / 100)
    print(f"Simulated: {kept[speech].mean():.1%} of speech, {kept[~speech].mean():.1%} of silence")


def report(folder: Path) -> None:
    recording = folder / "meetings.flac"
    samples = read_samples(recording)
    seconds = len(samples) / SAMPLE_RATE
    speech = covered(spans_in((folder / "speech.tsv").read_text().splitlines()), seconds)
    peer = Segmenter().segment(io.BytesIO(samples.tobytes() + bytes(2)))
    for name, spans in {
        "crowdscribe": segment(recording),
        "pocketsphinx": [(one.start_time, one.end_time) for one in peer],
    }.items():
        kept = covered(spans, seconds)
        print(f"{name}: {kept[speech].mean():.1%} of speech, {kept[~speech].mean():.1%} of silence")
    with tempfile.TemporaryDirectory() as scratch:
        long, repeats = Path(scratch, "long.flac"), math.ceil(LONG_SECONDS / seconds) - 1
        subprocess.run(["sox", recording, "-C", "0", long, "repeat", str(repeats)], check=True)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        clips = segment(long)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"Three hours: {len(clips)} clips, {after.ru_utime - before.ru_utime:.0f} CPU seconds, "
        f"peak {after.ru_maxrss // 1024} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    report(corpora / "meetings")  # First, as a child's peak memory starts at its parent's.
    report_held_out(corpora / "librispeech")
