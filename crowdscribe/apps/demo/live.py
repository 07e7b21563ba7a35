"""The demo's live event: one of its recordings, with simulated typists."""

from collections.abc import Iterator
from decimal import Decimal

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.demo.recordings import clip_rows
from crowdscribe.apps.events.lifecycle import add_simulated_typing
from crowdscribe.apps.events.models import Sound
from crowdscribe.captions.simulation import simulate_typists
from crowdscribe.captions.words import time_to_say
from crowdscribe.engines.interface import HeardWord
from crowdscribe.text.normalise import spoken_words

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
    for clip in (clip for clip in clip_rows() if clip["recording"] == _RECORDING):
        words, start = spoken_words(clip["text"]), float(clip["start"])
        stretch = (float(clip["end"]) - start) / sum(map(time_to_say, words))
        for word in words:
            end = start + stretch * time_to_say(word)
            yield HeardWord(start, end, word)
            start = end
