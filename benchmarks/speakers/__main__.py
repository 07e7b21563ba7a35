"""Who speaks when: accuracy, the count, bleed between channels, speed and memory."""

import argparse
from pathlib import Path

from benchmarks.speakers import accuracy, bleed, cost
from testkit.conversations import clips_by_reader

# The constants were chosen on these readers, and on the speakers of `accented`.
TUNING_READERS = {"121", "260", "1320", "3575", "5105", "7021", "8555"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("part", choices=["conversations", "meetings", "bleed", "cost"])
parser.add_argument("corpora", type=Path)
parser.add_argument("--tuning", action="store_true", help="Use the readers that are not held out.")
given = parser.parse_args()
readers = {
    reader: clips
    for reader, clips in clips_by_reader(given.corpora / "librispeech").items()
    if (reader in TUNING_READERS) == given.tuning
}
if given.part == "meetings":
    accuracy.meetings(given.corpora / "meetings")
else:
    parts = {"conversations": accuracy.conversations, "bleed": bleed.report, "cost": cost.report}
    parts[given.part](readers)
