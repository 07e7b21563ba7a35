"""Writes the demo's material: synthesised recordings, their text, and simulated answers.

Run `python -m scripts.make_demo` with the project installed, and with the packages that
scripts/synthesis.py names. The sentences were written for this project.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crowdscribe.formats.answer import Answer
from crowdscribe.formats.tables.writer import tsv_lines
from scripts.simulated_transcribers import Transcriber
from scripts.synthesis import RATE, Samples, save_opus, speak, with_pauses

FOLDER = Path(__file__).parent.parent / "crowdscribe" / "apps" / "demo" / "material"
SENTENCES = Path(__file__).with_name("demo_sentences.txt")
CONVERSATION = Path(__file__).with_name("demo_conversation.txt")
VOICES = {"Doctor": "john", "Patient": "ljspeech"}
RECORDINGS = [
    ("garden-1", "ljspeech"),
    ("garden-2", "john"),
    ("garden-3", "ljspeech"),
    ("garden-4", "john"),
]
ANSWERS_PER_CLIP = 3
OPEN_CLIPS = 8  # these are one answer short, for the visitor to finish

PASS_BAND_HZ = (450, 2800)
NOISE_DB = -24  # against the speech

TRANSCRIBERS = [
    Transcriber("sim-01", 0.03, punctuates=True, types_digits=False, overconfident=False),
    Transcriber("sim-02", 0.22, punctuates=False, types_digits=True, overconfident=False),
    Transcriber("sim-03", 0.08, punctuates=True, types_digits=True, overconfident=False),
    Transcriber("sim-04", 0.38, punctuates=False, types_digits=False, overconfident=True),
    Transcriber("sim-05", 0.05, punctuates=False, types_digits=False, overconfident=False),
    Transcriber("sim-06", 0.16, punctuates=True, types_digits=False, overconfident=True),
    Transcriber("sim-07", 0.30, punctuates=True, types_digits=True, overconfident=False),
    Transcriber("sim-08", 0.12, punctuates=True, types_digits=False, overconfident=False),
]


class Clip(NamedTuple):
    clip: str
    recording: str
    speaker: str
    start: float
    end: float
    text: str


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    make_garden()
    make_conversation()


def make_conversation() -> None:
    """Each answers the other with hardly a pause. Nobody in it exists."""
    turns = [line.split(": ", 1) for line in CONVERSATION.read_text("utf-8").splitlines()]
    breath = np.zeros(RATE // 10, np.float32)
    parts = [part for role, text in turns for part in (speak(text, VOICES[role]), breath)]
    save_opus(FOLDER / "synthetic-visit.opus", np.concatenate(parts), bit_rate=20_000)


def make_garden() -> None:
    sentences = SENTENCES.read_text("utf-8").splitlines()
    clips = []
    for index, (name, voice) in enumerate(RECORDINGS):
        first, last = (len(sentences) * i // len(RECORDINGS) for i in (index, index + 1))
        texts = sentences[first:last]
        samples, spans = with_pauses([speak(text, voice) for text in texts])
        save_opus(FOLDER / f"{name}.opus", over_a_poor_line(samples, index), bit_rate=24_000)
        clips += [
            Clip(f"{name}-{number:02}", f"{name}.opus", f"synthetic-{voice}", *span, text)
            for number, (span, text) in enumerate(zip(spans, texts, strict=True), 1)
        ]
    write_table("clips.tsv", Clip._fields, clips)
    spelled = {True: "yes", False: "no"}
    rows = [[spelled[v] if isinstance(v, bool) else v for v in astuple(a)] for a in answers(clips)]
    write_table("answers.tsv", [field.name for field in fields(Answer)], rows)


def over_a_poor_line(samples: Samples, seed: int) -> Samples:
    """A band narrower than a telephone's, with hiss."""
    hertz = np.maximum(np.fft.rfftfreq(len(samples), 1 / RATE), 1)
    low, high = PASS_BAND_HZ
    gain = 1 / np.sqrt((1 + (low / hertz) ** 12) * (1 + (hertz / high) ** 24))
    speech = np.fft.irfft(np.fft.rfft(samples) * gain, len(samples))
    hiss = np.random.default_rng(seed).normal(0, 10 ** (NOISE_DB / 20), len(samples))
    return (0.05 * (speech / speech.std() + hiss)).astype(np.float32)


def answers(clips: Sequence[Clip]) -> list[Answer]:
    generator = random.Random(0)
    still_open = generator.sample(clips, OPEN_CLIPS)
    return [
        transcriber.answer(clip.clip, clip.speaker, clip.text, clip.end - clip.start, generator)
        for clip in clips
        for transcriber in generator.sample(TRANSCRIBERS, ANSWERS_PER_CLIP - (clip in still_open))
    ]


def write_table(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    (FOLDER / name).write_text("".join(tsv_lines(header, rows)), "utf-8", newline="")


if __name__ == "__main__":
    main()
