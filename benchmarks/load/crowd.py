"""`serve` under simulated transcribers who each answer every 10 seconds, while it drafts talks."""

import asyncio
import time
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from benchmarks.load.person import SECONDS_A_CLIP, Person, Timed
from benchmarks.load.processes import cpu_by_part
from testkit.deployment import Site

SCENE = "benchmarks.load.scene"
SECONDS_TO_ARRIVE = 30
SECONDS_TO_SETTLE = 5  # at the end, so that the slowest of the last requests count too


async def work(
    port: int, scene: dict[str, Any], began: float, seconds: int
) -> tuple[list, Counter]:
    log: list[Timed] = []
    random = Random(0)
    async with asyncio.TaskGroup() as crowd:
        tasks = [
            crowd.create_task(
                Person(cookies["sessionid"], scene["text"], log).work(
                    port, began - random.uniform(0, SECONDS_TO_ARRIVE)
                )
            )
            for cookies in scene["sessions"]
        ]
        await asyncio.sleep(began - time.time())
        before = cpu_by_part()
        await asyncio.sleep(seconds)
        spent = cpu_by_part() - before
        await asyncio.sleep(SECONDS_TO_SETTLE)
        for task in tasks:
            task.cancel()
    return log, spent


def show(name: str, requests: list[Timed]) -> None:
    if requests:
        middle, high, most = 1000 * np.quantile([one.seconds for one in requests], [0.5, 0.95, 1])
        print(f"{name:16} {len(requests):6} {middle:7.0f} {high:7.0f} {most:7.0f}")


def run(site: Site, transcribers: int, seconds: int, talks: list[Path]) -> None:
    scene = site.call(f"{SCENE}:fresh_batch", transcribers)
    site.settings["CROWDSCRIBE_LOG_LEVEL"] = "WARNING"
    site.settings["CROWDSCRIBE_DRAFTING_MODEL"] = "" if talks else "off"
    with site:
        if talks:
            site.call(f"{SCENE}:start_drafting", list(map(str, talks)))
        began = time.time() + SECONDS_TO_ARRIVE
        log, spent = asyncio.run(work(site.port, scene, began, seconds))
        unfused = site.jobs("queued", queues=["short"])
    steady = [one for one in log if began <= one.due < began + seconds]
    served = [one for one in steady if one.status < 300]
    print(f"{'Milliseconds':16} {'times':>6} {'median':>7} {'95%':>7} {'most':>7}")
    show("While arriving", [one for one in log if one.due < began])
    show("All, after that", steady)
    for kind in sorted({one.kind for one in served}):
        show(f"  {kind}", [one for one in served if one.kind == kind])
    show("  Turned away", [one for one in steady if one.status == 503])
    answers = sum(one.kind == "Submit" for one in served)
    print(f"{answers / seconds:.1f} answers a second, of {transcribers / SECONDS_A_CLIP:.1f}")
    print("Cores:", ", ".join(f"{part} {cpu / seconds:.2f}" for part, cpu in spent.most_common()))
    print(f"{unfused} jobs were waiting to fuse at the end")
    if talks:
        done, left = site.call(f"{SCENE}:drafted", began, began + seconds)
        print(f"{done:.0f} s of speech were drafted meanwhile, and {left:.0f} s were left")
