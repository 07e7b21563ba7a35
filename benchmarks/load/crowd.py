"""Simulated transcribers over HTTP, each submitting every 10 seconds, with workers running."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import cycle
from random import Random
from statistics import median, quantiles

from testkit.deployment import Site
from testkit.http_browser import QUESTIONNAIRE, Browser, SiteDown, assignment_in

SECONDS_A_CLIP = 10
WORK = "/projects/load/work/"


class Person:
    def __init__(self, browser: Browser, text: str) -> None:
        self.browser, self.text = browser, text
        self.submits: list[float] = []
        self.forms: list[float] = []
        self.errors = 0
        browser.get(WORK)
        self.pk = assignment_in(browser.post(WORK))

    def work(self, moments: list[float]) -> None:
        for moment in moments:
            time.sleep(max(moment - time.monotonic(), 0))
            try:
                # Timed from when it was due, so that a slow site cannot thin its own load.
                page = self.browser.post(f"{WORK}{self.pk}/", {"text": self.text, **QUESTIONNAIRE})
                claimed = time.monotonic()
                self.submits.append(claimed - moment)
                self.pk = assignment_in(page)
                self.errors += not self.pk or self.browser.follow(page).status != 200
                self.forms.append(time.monotonic() - claimed)
                self.errors += self.browser.get(f"{WORK}{self.pk}/audio/").status != 200
            except SiteDown:
                self.errors += 1


def run(site: Site, transcribers: int, seconds: int, second_web: bool) -> None:
    rounds, random = 1 + seconds // SECONDS_A_CLIP, Random(0)
    scene = site.call("benchmarks.load.inside:fresh_batch", transcribers)
    site.settings["CROWDSCRIBE_LOG_LEVEL"] = "WARNING"
    beside = Site(site.folder, site.settings)
    beside.role = "web"
    with site, beside if second_web else nullcontext(), ThreadPoolExecutor(transcribers) as pool:
        doors = zip(cycle([site, beside] if second_web else [site]), scene["sessions"])
        people = [Person(door.browser(cookies), scene["text"]) for door, cookies in doors]
        began = time.monotonic() + 1
        starts = [began + random.uniform(0, SECONDS_A_CLIP) for _ in people]
        moments = [[start + n * SECONDS_A_CLIP for n in range(rounds)] for start in starts]
        list(pool.map(Person.work, people, moments))
        waiting = site.jobs("queued", queues=["short"])
    for name, times in (
        # In the first round the site opens its connections, and its worker loads the models.
        ("Submit and claim, just started", [each for one in people for each in one.submits[:1]]),
        ("Submit and claim, after that", [each for one in people for each in one.submits[1:]]),
        ("Load the form, after that", [each for one in people for each in one.forms[1:]]),
    ):
        middle, high = 1000 * median(times), 1000 * quantiles(times, n=20)[-1]
        print(f"{name}: {len(times)} times, median {middle:.0f} ms, 95% under {high:.0f} ms")
    print(f"{sum(person.errors for person in people)} errors; {waiting} HITs still to be fused")
