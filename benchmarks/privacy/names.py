"""Hiding given names in real speech, by the machine's draft alone.

    python -m benchmarks.privacy.names CORPORA [CLIPS]

A name is a word of the gold that most of a clip's typists gave a capital within a sentence. When
it was said is taken from Sphinx's alignment of the gold, which the draft knows nothing of.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.speech.data import read_clips
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.registry import PARAKEET, SPHINX, drafting_model
from crowdscribe.redaction.drafts import draft_matches
from crowdscribe.redaction.terms import Finder, Term
from crowdscribe.redaction.timeline import Timeline, draft_tokens
from crowdscribe.redaction.tone import toned_parts, with_tone
from crowdscribe.text.normalise import spoken_words

LONGEST = 8  # seconds, to bound the time
CAPITAL = re.compile(r"(?<=[a-z,] )(?!Mr|Miss|Lord|Lady|God|Sir)[A-Z][a-z]{2,}\b(?!')")


def typed_names(folder: Path) -> dict[str, set[str]]:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    with (folder / "crowd-7.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, dialect="excel-tab"):
            votes[row["clip"]].update({word.lower() for word in CAPITAL.findall(row["text"])})
    return {clip: {word for word, n in own.items() if n >= 4} for clip, own in votes.items()}


def main(corpora: Path, how_many: int) -> None:
    folder = corpora / "librispeech"
    typed = typed_names(folder)
    clips = [c for c in read_clips(folder) if c.seconds < LONGEST and typed[c.name] & set(c.gold)]
    clips = Random(0).sample(clips, min(how_many, len(clips)))
    names = sorted({name for clip in clips for name in typed[clip.name] & set(clip.gold)})
    finder = Finder([Term(n, name, "[name]") for n, name in enumerate(names, 1)], ["en"])
    recogniser, sphinx = drafting_model(PARAKEET, "en").recogniser(), drafting_model(SPHINX, "en")
    counts: Counter[str] = Counter()
    for clip in clips:
        samples = read_samples(clip.audio)
        draft = draft_of(recogniser.recognise(samples))
        timeline = Timeline.of_draft(draft, "en", 0, clip.seconds)
        aligned = sphinx.aligner(samples).align(clip.gold)
        if not (timeline and aligned):
            continue
        tokens = draft_tokens(draft, "en")[1]
        times = (timeline.locate(tokens, m.places, []) for m in draft_matches(draft, finder, "en"))
        parts = toned_parts(filter(None, times), 0, clip.seconds)
        toned = np.zeros(len(samples) + SAMPLE_RATE, bool)
        for low, high in parts:
            toned[low:high] = True
        after = spoken_words(recogniser.recognise(with_tone(samples, parts)).text)
        for word in aligned.words:
            share = toned[round(word.start * SAMPLE_RATE) : round(word.end * SAMPLE_RATE)].mean()
            if word.word in names:
                counts["names said"] += 1
                counts["  spelled right by the draft"] += word.word in spoken_words(draft.text)
                counts["  with a tone over 90% or more"] += int(share >= 0.9)
                counts["  with no tone"] += int(share == 0)
                counts["  still recognised"] += word.word in after
            else:
                counts["other words"] += 1
                counts["  with a tone over half or more"] += int(share >= 0.5)
    print(f"{len(clips)} clips, {len(names)} names")
    for what, count in counts.items():
        print(what, count, sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 40)
