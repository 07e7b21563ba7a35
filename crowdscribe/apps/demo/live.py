"""The demo's live event: one of its recordings, with simulated typists."""

import csv
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.events.lifecycle import add_simulated_typing
from crowdscribe.apps.events.models import Sound
from crowdscribe.captions.simulation import simulate_typists
from crowdscribe.captions.words import time_to_say
from crowdscribe.engines.interface import HeardWord
from crowdscribe.text.normalise import spoken_words

_CLIPS = Path(__file__).with_name("material") / "clips.tsv"
_RECORDING = "garden-1.opus"
_TYPISTS = 5


def add_replay(project: Project) -> None:
    """It waits for a visitor to start it. The project must have the demo's recordings."""
    event = project.events.create(
        name="The garden, with simulated typists",
        language=project.language,
        sound=Sound.RECORDING,
        recording=project.recordings.get(file_name=_RECORDING),
        hourly_rate=Decimal(0),
        simulated=True,
    )
    add_simulated_typing(event, simulate_typists(list(_speech()), _TYPISTS, seed=1))


def _speech() -> Iterator[HeardWord]:
    """Each clip's time is shared among its words by their length."""
    with _CLIPS.open(encoding="utf-8", newline="") as table:
        clips = list(csv.DictReader(table, dialect="excel-tab"))
    for clip in (clip for clip in clips if clip["recording"] == _RECORDING):
        words, start = spoken_words(clip["text"]), float(clip["start"])
        stretch = (float(clip["end"]) - start) / sum(map(time_to_say, words))
        for word in words:
            end = start + stretch * time_to_say(word)
            yield HeardWord(start, end, word)
            start = end
