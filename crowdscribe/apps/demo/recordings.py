"""The demo's synthetic recordings, already cut into their clips."""

import csv
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from django.core.files.base import ContentFile

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.speakers import speakers_named
from crowdscribe.apps.corpus.uploads import store_upload
from crowdscribe.audio.files import flac_bytes, read_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples

MATERIAL = Path(__file__).with_name("material")
_BABBLE_DECIBELS = -3  # against the speech
_BABBLE_SHIFTS = (0, 17)  # seconds: each of the other recordings is heard twice over


@cache
def clip_rows() -> list[dict[str, str]]:
    with (MATERIAL / "clips.tsv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, dialect="excel-tab"))


def add_recordings(project: Project, *, gold: bool, in_a_crowd: str = "") -> None:
    """`in_a_crowd` names the file over which the others talk, so that a machine has doubts."""
    speakers = speakers_named(project, (row["speaker"] for row in clip_rows()))
    sounds = {path.name: read_samples(path) for path in sorted(MATERIAL.glob("garden-*.opus"))}
    for file_name, clips in groupby(clip_rows(), key=lambda row: row["recording"]):
        path, samples = MATERIAL / file_name, sounds[file_name]
        file = ContentFile(path.read_bytes(), file_name)
        if file_name == in_a_crowd:
            others = [sound for name, sound in sounds.items() if name != file_name]
            samples = _in_babble(samples, others)
            file = ContentFile(flac_bytes(samples), f"{path.stem}-in-a-crowd.flac")
        recording = project.recordings.create(
            name=Path(str(file.name)).stem,
            file_name=str(file.name),
            file=store_upload(project, "recordings", file),
            cutting=Cutting.PAUSES,
            seconds=len(samples) / SAMPLE_RATE,
        )
        for row in clips:
            start, end = float(row["start"]), float(row["end"])
            sound = samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
            recording.clips.create(
                project=project,
                name=row["clip"],
                speaker=speakers[row["speaker"]],
                language=project.language,
                start=start,
                end=end,
                audio=store_samples(project, sound),
                gold=row["text"] if gold else None,
            )


def _in_babble(speech: Samples, others: Sequence[Samples]) -> Samples:
    voices = [
        np.resize(np.roll(other, shift * SAMPLE_RATE), len(speech)) / other.std()
        for other in others
        for shift in _BABBLE_SHIFTS
    ]
    babble = np.sum(voices, axis=0)
    mixed = speech / speech.std() + babble / babble.std() * 10 ** (_BABBLE_DECIBELS / 20)
    samples: Samples = (mixed * 20_000 / abs(mixed).max()).round().astype(np.int16)
    return samples
