"""A real `crowdscribe serve`, with its Celery workers, and Chromium to visit it."""

import os
import re
import shutil
import subprocess
import sys
import time
from urllib.request import urlopen

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PASSWORD = "a phrase for tests only"
SITE_SETTINGS = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "S3_", "CROWDSCRIBE_")
SOUND_FLAGS = [
    "--autoplay-policy=no-user-gesture-required",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--mute-audio",
]

expect.set_options(timeout=90_000)  # On a busy machine the workers, which give way, start slowly.


class Site:
    def __init__(self, browser, data_dir):
        self.browser, self.data_dir = browser, data_dir
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(SITE_SETTINGS)}
        self.environment["CROWDSCRIBE_DATA_DIR"] = str(data_dir)
        self.environment["CROWDSCRIBE_DRAFTING_MODEL"] = "off"
        self.environment["CROWDSCRIBE_PROLIFIC_URL"] = os.environ["CROWDSCRIBE_PROLIFIC_URL"]
        self.log = data_dir / "serve.log"
        self.contexts, self.faults = [], []
        self._admin_cookies = None
        self._start(0)

    def _start(self, port):
        command = [sys.executable, "-m", "crowdscribe", "serve", "--port", str(port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=self.environment, stderr=log)
        deadline = time.monotonic() + 180
        while "Ctrl-C" not in self.log.read_text():
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.url = re.search(r"http://[\d.:]+", self.log.read_text())[0]
        urlopen(f"{self.url}/healthz", timeout=120).close()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def page(self, **options):
        """In a browser of its own: no cookies are shared."""
        context = self.browser.new_context(base_url=self.url, **options)
        context.set_default_timeout(60_000)
        context.on("weberror", lambda fault: self.faults.append(str(fault.error)))
        context.on("console", self._note_policy_breach)
        self.contexts.append(context)
        return context.new_page()

    def _note_policy_breach(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def admin_page(self):
        page = self.page(storage_state=self._admin_cookies)
        if self._admin_cookies is None:
            self.sign_up(page, re.search(r"http://\S+/setup/\S+", self.log.read_text())[0], "admin")
            self._admin_cookies = page.context.storage_state()
        page.goto("/")
        return page

    def sign_up(self, page, link, name):
        page.goto(link)
        page.fill("[name=username]", name)
        page.fill("[name=password1]", PASSWORD)
        page.fill("[name=password2]", PASSWORD)
        with page.expect_navigation():
            page.click("main button.primary")

    def new_project(self, name):
        """The administrator's page, at the new project's overview."""
        page = self.admin_page()
        page.goto("/new-project/")
        page.fill("[name=name]", name)
        with page.expect_navigation():
            page.click("main button.primary")
        return page


@pytest.fixture(scope="package")
def running_site(program, tmp_path_factory):
    chromium = shutil.which("chromium-headless-shell") or program("chromium")  # The lighter first.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=SOUND_FLAGS)
        site = Site(browser, tmp_path_factory.mktemp("site"))
        try:
            yield site
        finally:
            browser.close()
            site.stop()


@pytest.fixture
def site(running_site):
    """One site serves every test, so each makes a project of its own."""
    yield running_site
    while running_site.contexts:
        running_site.contexts.pop().close()
    faults, running_site.faults[:] = list(running_site.faults), []
    assert not faults
    assert "Traceback" not in running_site.log.read_text()


@pytest.fixture
def new_page(site):
    return site.page


@pytest.fixture(scope="session")
def assert_accessible():
    axe = Axe()

    def check(page):
        found = axe.run(page).response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert not [(one["id"], one["nodes"][0]["html"]) for one in serious], page.url

    return check
