"""Simulated transcribers who, like people, try again when a page fails."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from testkit.http_browser import QUESTIONNAIRE, SiteDown, assignment_in
from testkit.services import wait_until

WORK = "/projects/crowd/work/"
SECONDS_A_CLIP = 0.4


class Crowd:
    def __init__(self, site, wanted, sessions):
        self.wanted = wanted
        self.browsers = [site.browser(cookies) for cookies in sessions]
        self.acknowledged = []  # Each is an assignment's id, and the text that was sent first.
        self.failures = 0
        self.allowed = 0
        self.over = threading.Event()

    def __enter__(self):
        self.pool = ThreadPoolExecutor(len(self.browsers))
        self.people = [self.pool.submit(self._work, browser) for browser in self.browsers]
        return self

    def __exit__(self, *_):
        self.over.set()
        self.pool.shutdown()

    def go_on(self, answers):
        """Allow this many more, and return when they are under way."""
        under_way = len(self.acknowledged) + len(self.browsers)
        self.allowed = len(self.acknowledged) + answers
        wait_until(lambda: self._check() or len(self.acknowledged) >= under_way, "more answers")

    def finish(self):
        self.allowed = float("inf")
        wait_until(self._check, "the transcribers")

    def _check(self):
        """Whether all have run out of work. An error of theirs is raised here."""
        return len([person.result() for person in self.people if person.done()]) == len(self.people)

    def _work(self, browser):
        self._insist(browser.get, WORK)
        pk = assignment_in(self._insist(browser.post, WORK))
        while pk and not self.over.wait(SECONDS_A_CLIP):
            if len(self.acknowledged) >= self.allowed:
                continue
            path, text = f"{WORK}{pk}/", f"the garden needs water take {pk}"
            assert self._insist(browser.get, path).status == 200
            with suppress(SiteDown):  # Answers are taken while the storage is away.
                browser.get(f"{path}audio/")
            page = self._insist(browser.post, path, {"text": text, **QUESTIONNAIRE})
            assert page.status == 302, page.text
            self.acknowledged.append((pk, text))
            if pk % 5 == 0:  # A double click; then the back button, and other words.
                for again in (text, "sent again"):
                    self._insist(browser.post, path, {"text": again, **QUESTIONNAIRE})
            pk = assignment_in(page)

    def _insist(self, send, *arguments):
        while True:
            try:
                return send(*arguments)
            except SiteDown:
                if self.over.is_set():
                    raise
                self.failures += 1
                time.sleep(0.3)
