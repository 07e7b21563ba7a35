"""The share of one-person speech that goes to that person, and how often the count is right."""

import csv
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.engines.speakers.diarisation import (
    SHORTEST_TO_TELL,
    clips_of,
    embeddings_of,
    speakers_of_ticks,
)
from crowdscribe.engines.speakers.frames import read_speech
from testkit.conditions import telephone_band
from testkit.conversations import Row, conversation, time_right

CONDITIONS = {"telephone band": (telephone_band, 10), "full band": (lambda sound: sound, 3)}
SECONDS_EACH = 30
EXCERPT_SECONDS = 30


def conversations(readers: Mapping[str, Sequence[Path]]) -> None:
    for condition, (heard, repeats) in CONDITIONS.items():
        everyone = []
        for people in (2, 3, 4):
            marks = []
            for repeat in range(repeats):
                random = np.random.default_rng([people, repeat, repeats])
                chosen = random.choice(sorted(readers), people, replace=False)
                clips = {reader: readers[reader] for reader in chosen}
                sound, turns = conversation(clips, SECONDS_EACH * people, random)
                marks.append(_marked(heard(sound), turns))
            _show(f"{condition}, {people} people", marks)
            everyone += marks
        _show(f"{condition}, all", everyone)


def meetings(folder: Path) -> None:
    sound, excerpts = read_samples(folder / "meetings.flac"), defaultdict(list)
    with (folder / "turns.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, dialect="excel-tab"):
            excerpts[row["excerpt"]].append(
                (float(row["start"]), float(row["end"]), row["speaker"])
            )
    _show("as one recording", [_marked(sound, [turn for own in excerpts.values() for turn in own])])
    marks = []
    for index, turns in enumerate(excerpts.values()):
        begins = index * EXCERPT_SECONDS
        part = sound[begins * SAMPLE_RATE : (begins + EXCERPT_SECONDS) * SAMPLE_RATE]
        marks.append(_marked(part, [(a - begins, b - begins, who) for a, b, who in turns]))
    _show("excerpt by excerpt", marks)


def _marked(sound: Samples, turns: Sequence[Row]) -> dict[str, float]:
    """The sound is encoded once, for the count given and the count found."""
    people, began = len({who for _, _, who in turns}), time.process_time()
    speech = read_speech([sound], lambda _: None)
    if len(speech.places) < SHORTEST_TO_TELL:
        given = found = clips_of(speech, np.zeros(1, int))
        spent = time.process_time() - began
    else:
        embeddings = embeddings_of(speech, lambda _: None)
        found = clips_of(speech, speakers_of_ticks(speech, embeddings, None))
        spent = time.process_time() - began
        given = clips_of(speech, speakers_of_ticks(speech, embeddings, people))
    right, alone = time_right(turns, given)
    surplus = len({clip.speaker for clip in found}) - people
    return {
        "alone": alone,
        "given": right,
        "found": time_right(turns, found)[0],
        "exact": surplus == 0,
        "over": surplus > 0,
        "cpu": spent,
        "seconds": len(sound) / SAMPLE_RATE,
    }


def _show(name: str, marks: Sequence[Mapping[str, float]]) -> None:
    total = {key: sum(mark[key] for mark in marks) for key in marks[0]}
    print(
        f"{name}: {total['given'] / total['alone']:.1%} with the count given, "
        f"{total['found'] / total['alone']:.1%} with it found; "
        f"count right in {total['exact']} of {len(marks)}, too high in {total['over']}; "
        f"{total['cpu'] / total['seconds']:.3f} CPU seconds a second",
        flush=True,
    )
