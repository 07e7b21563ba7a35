"""A table of the paper's size: CrowdSpeech's shorter dev clips, repeated under new names."""

from itertools import cycle
from pathlib import Path
from random import Random

from crowdscribe.formats.answer import Answer
from crowdscribe.formats.tables.writer import tsv_lines
from testkit.crowd_data import DEV_SPLITS, read_set

CLIPS, EACH = 15_911, 3
MOST_WORDS = 20


def write_table(corpora: Path, times: int, path: Path) -> Path:
    """Each copy of a clip has another three of its seven real answers."""
    by_clip: dict[str, list[Answer]] = {}
    for split in DEV_SPLITS:
        crowd = read_set(corpora, split)
        for answer in crowd.answers:
            if len(crowd.gold[answer.clip].split()) <= MOST_WORDS:
                by_clip.setdefault(answer.clip, []).append(answer)
    random = Random(0)
    rows = (
        (f"clip-{number:06}", answer.worker, answer.text)
        for number, answers in zip(range(times * CLIPS), cycle(by_clip.values()))
        for answer in random.sample(answers, EACH)
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(tsv_lines(["clip", "worker", "text"], rows))
    return path
