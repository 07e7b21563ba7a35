"""How much of a turn is cut on its own channel, and how much on the other's. All is simulated."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from crowdscribe.audio.files import stream_samples
from crowdscribe.audio.segmentation import segment, segment_blocks
from testkit.conversations import conversation, on_own_channels, speaking, wav, with_bleed

CALLS, SECONDS = 3, 40
CUTTERS = {
    "with ownership": lambda file, channel: segment(file, channel=channel),
    "each channel alone": lambda file, channel: segment_blocks(stream_samples(file, "", channel)),
}
OVERLAP = 1.5  # seconds by which the second person is early throughout


def report(readers: Mapping[str, Sequence[Path]]) -> None:
    for decibels in (-20, -10):
        said, cut = [], {name: [] for name in CUTTERS}
        for call in range(CALLS):
            random = np.random.default_rng(call)
            pair = random.choice(sorted(readers), 2, replace=False)
            sound, turns = conversation({one: readers[one] for one in pair}, SECONDS, random)
            frames = len(sound) // 160
            channels, truth = on_own_channels(sound, turns), speaking(turns, frames)
            channels[1] = np.roll(channels[1], -round(OVERLAP * 16_000))
            truth[1] = np.roll(truth[1], -round(OVERLAP * 100))
            file = io.BytesIO(wav(*with_bleed(channels, decibels, random)))
            said.append(truth > 0)
            for name, cutter in CUTTERS.items():
                rows = [(one.start, one.end, side) for side in (0, 1) for one in cutter(file, side)]
                cut[name].append(speaking(rows, frames) > 0)
        own = np.hstack(said)
        other = own[::-1]
        for name, parts in cut.items():
            kept = np.hstack(parts)
            print(
                f"{decibels} dB, {name}: {kept[own & ~other].mean():.1%} of its own speech, "
                f"{kept[own & other].mean():.1%} of overlap, "
                f"{kept[other & ~own].mean():.1%} of the other's speech"
            )
