"""Writes tests/recordings/three-sentences.opus and its text. The voice is synthesised.

Run `python -m scripts.make_test_recording` with the packages that scripts/synthesis.py names.
"""

from pathlib import Path

import numpy as np

from crowdscribe.formats.tables.writer import tsv_lines
from scripts.synthesis import save_opus, speak, with_pauses

FOLDER = Path(__file__).parent.parent / "tests" / "recordings"
SENTENCES = [
    "The children walked to the river early in the morning.",
    "We bought fresh bread and a bag of green apples.",
    "Please close the window before you leave the house.",
]


def main() -> None:
    samples, spans = with_pauses([speak(sentence, "ljspeech") for sentence in SENTENCES])
    # No microphone gives digital silence, and the recogniser's features are undefined on it.
    hiss = np.random.default_rng(0).normal(0, 3e-4, len(samples)).astype(np.float32)
    save_opus(FOLDER / "three-sentences.opus", samples + hiss, bit_rate=32_000)
    rows = [(f"sentence-{i + 1}", *spans[i], sentence) for i, sentence in enumerate(SENTENCES)]
    lines = tsv_lines(["clip", "start", "end", "text"], rows)
    (FOLDER / "three-sentences.tsv").write_text("".join(lines), "utf-8", newline="")


if __name__ == "__main__":
    main()
