"""A two-hour event on a fast clock, through the live process's captioner, screen and saving.

One talk's simulated typing and recognised words repeat, so every round of it is the same work.
"""

import argparse
import asyncio
import math
import os
import resource
import tempfile
import time
from pathlib import Path

from benchmarks.captions.neural import heard
from benchmarks.captions.talks import HELD_OUT, Talk, talks
from crowdscribe.engines.interface import HeardWord, PartialHypothesis
from crowdscribe.platform.startup import open_site

HOURS = 2
TICK = 2  # An update's work does not depend on how often it comes.


def later(words: list[HeardWord], by: float) -> list[HeardWord]:
    return [word._replace(start=word.start + by, end=word.end + by) for word in words]


async def hold_event(
    talk: Talk, hypotheses: list[PartialHypothesis], event_id: int, typists: dict[str, int]
) -> None:
    from crowdscribe.apps.events.live import store
    from crowdscribe.apps.events.live.captioner_thread import CaptionerThread
    from crowdscribe.apps.events.live.screen import Screen
    from crowdscribe.apps.events.models import Typed

    opened = await asyncio.to_thread(store.open_event, event_id)
    captioner, screen = CaptionerThread(opened), Screen([], 0, "en")
    await captioner.loaded
    captioner.choose(neural=True)
    steps, rounds, count = math.ceil(talk.typed[-1].time / TICK) + 1, [], 0
    for start in range(0, HOURS * 3600, steps * TICK):
        began = time.process_time()
        for step in range(steps):
            for word in (word for word in talk.typed if word.time // TICK == step):
                at, typist, count = start + word.time, typists[word.worker], count + 1
                captioner.type(
                    word._replace(time=at), Typed(None, typist, "", count, at, word.word)
                )
            for each in (each for each in hypotheses if each.heard_until // TICK == step):
                words = later(each.settled, start), later(each.tentative, start)
                captioner.hear(
                    PartialHypothesis(*words, start + each.settled_until, start + each.heard_until)
                )
            now = start + (step + 1) * TICK
            screen.show(await captioner.update(now, over=False, fixing=True), now)
            changes, captioner.unsaved = captioner.unsaved, store.Changes()
            await asyncio.to_thread(store.save, opened.event, changes)
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        rounds.append(
            (1000 * (time.process_time() - began) / steps, pages * resource.getpagesize())
        )
    for name, some in (("first", rounds[:3]), ("last", rounds[-3:])):
        each = sum(milliseconds for milliseconds, _ in some) / len(some)
        print(f"The {name} quarter hour: {each:.1f} ms an update, {some[-1][1] / 1e6:.0f} MB")


def main(talk: Talk) -> None:
    open_site(inline_jobs=True)
    from crowdscribe.apps.accounts.models import Project

    event = Project.objects.create(name="Long", slug="long").events.create(name="Long")
    typists = {name: event.typists.create(name=name).pk for name in talk.typists}
    asyncio.run(hold_event(talk, heard(talk, "clean"), event.pk, typists))
    print(f"{event.fixed.count()} words were fixed and stored.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("cache", type=Path, help="a folder for the recogniser's output")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CROWDSCRIBE_DATA_DIR=folder, DATABASE_URL="")
        main(talks(options.corpora, options.cache, HELD_OUT)[0])
