"""The real command on a simulated conversation of four people that lasts three hours."""

import resource
import subprocess
import sys
import tempfile
import wave
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from crowdscribe.audio.samples import SAMPLE_RATE
from testkit.conversations import conversation, time_right

SECONDS, PART_SECONDS, PEOPLE = 3 * 3600, 600, 4


def report(readers: Mapping[str, Sequence[Path]]) -> None:
    """The readers' clips come round again, cut differently, since they are not so many."""
    random, turns, now = np.random.default_rng(0), [], 0.0
    clips = {reader: readers[reader] for reader in sorted(readers)[:PEOPLE]}
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        with wave.open(file.name, "wb") as recording:
            recording.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            while now < SECONDS:
                sound, part = conversation(clips, min(PART_SECONDS, SECONDS - now), random)
                recording.writeframes(sound.tobytes())
                turns += [(now + start, now + end, who) for start, end, who in part]
                now += len(sound) / SAMPLE_RATE
        command = [sys.executable, "-m", "crowdscribe", "segment", file.name, "--speakers", "auto"]
        lines = subprocess.check_output(command, text=True).splitlines()[1:]
    rows = [(float(a), float(b), who) for a, b, who in (line.split("\t") for line in lines)]
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{now / 3600:.1f} hours: {len({row[2] for row in rows})} speakers, "
        f"{np.divide(*time_right(turns, rows)):.1%} right, peak {used.ru_maxrss // 1024} MB, "
        f"{(used.ru_utime + used.ru_stime) / now:.3f} CPU seconds a second"
    )
