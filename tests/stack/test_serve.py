"""`crowdscribe serve`, as a user starts it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import wave

import numpy as np
import pytest

from crowdscribe.audio.files import read_samples
from testkit.deployment import ROOT, Site
from testkit.services import wait_until

RECORDING = ROOT / "tests" / "recordings" / "three-sentences.opus"


def new_project(site):
    browser = site.browser()
    browser.sign_up(site.setup_link(), "admin")
    browser.fill("/new-project/", name="Talks")
    return browser


def upload(browser, file):
    browser.upload("/projects/talks/recordings/upload/", "files", file, cutting="pauses")


def wait_for_clip(browser, name):
    wait_until(lambda: name in browser.get("/projects/talks/clips/").text, name)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_a_wheel_serves_away_from_the_checkout_and_stops_cleanly(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    installed = tmp_path / "installed"
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), installed, "zip")
    site = Site(tmp_path / "site", {"PYTHONPATH": str(installed)})
    where = [sys.executable, "-c", "import crowdscribe; print(crowdscribe.__file__)"]
    imported = subprocess.check_output(where, env=site.environment(), cwd=site.folder, text=True)
    assert imported.startswith(str(installed))
    with site:
        browser = new_project(site)
        assert site.browser().get(site.setup_link()).status == 404
        assert browser.answers(browser.get("/").find(r"/static/\w+/css/base.css"))
        assert browser.answers("/admin/")
        upload(browser, RECORDING)
        wait_for_clip(browser, "three-sentences-0003")
        second = site.run("serve", check=False)
        assert second.returncode == 1
        assert second.stderr.startswith(f"crowdscribe: cannot listen on 127.0.0.1:{site.port}")
        workers, web = site.launched_workers(), site.web_processes()
        assert len(web) == min(len(os.sched_getaffinity(0)), 8)
        site.processes["serve"].terminate()
        assert site.processes["serve"].wait(30) == 0
        assert len(workers) == 2 and not any(map(is_running, workers + web))
    assert "Traceback" not in site.logs()


def test_killed_workers_and_web_processes_are_replaced_and_all_end_with_the_site(tmp_path):
    talk = tmp_path / "talk.wav"
    with wave.open(str(talk), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.tile(read_samples(RECORDING), 15).tobytes())
    with Site(tmp_path) as site:
        browser = new_project(site)
        upload(browser, talk)
        wait_until(lambda: any(site.data_dir.glob("files/projects/1/clips/*.flac")), "a first clip")
        assert site.jobs("running") == 1
        for worker in site.launched_workers():
            os.killpg(worker, signal.SIGKILL)
        for process in site.web_processes():
            os.kill(process, signal.SIGKILL)
        # Each new connection goes to the next web process, and waits for its replacement.
        assert all(site.browser().answers("/healthz") for _ in range(8))
        wait_for_clip(site.browser(browser.cookies), "talk-0030")
        workers = site.launched_workers() + site.web_processes()
        site.kill("serve")
        wait_until(lambda: not any(map(is_running, workers)), "the workers to follow", 10)


def test_the_demo_prints_a_password_that_opens_its_project_and_starts_its_jobs(tmp_path):
    site = Site(tmp_path)
    site.role = "serve --demo"
    with site:
        name, password = re.search(
            r"sign in as (\S+) with the password (\S+)", site.logs()
        ).groups()
        browser = site.browser()
        browser.fill("/sign-in/", username=name, password=password)
        assert "voices are synthesised" in browser.get("/projects/demo/").text
        for page in ("clips/1/audio", "recordings/1/read", "batches", "events"):
            assert browser.answers(f"/projects/demo/{page}/"), page
        assert browser.answers("/projects/demo-of-research/experiments/")
        # Each has planned its work and handed it out. Seeing them to the end takes minutes.
        for kind in ("reliability.refresh", "adaptation.run_experiment"):
            wait_until(lambda kind=kind: f"Job {kind} " in site.logs(), kind)
        assert site.jobs("failed") == 0
    assert "Traceback" not in site.logs()


@pytest.mark.parametrize("part", ["postgresql", "redis", "s3"])
def test_each_service_can_be_switched_on_alone(part, request, tmp_path):
    service = request.getfixturevalue(part)
    with Site(tmp_path, service.for_new_site()) as site:
        browser = new_project(site)
        upload(browser, RECORDING)
        wait_for_clip(browser, "three-sentences-0003")
        assert browser.answers("/projects/talks/clips/1/audio/")
        assert site.metrics()['crowdscribe_service_up{service="broker"}'] == 1
    on_disk = {
        "postgresql": (site.data_dir / "database.sqlite3").exists(),
        "redis": (site.data_dir / "broker").exists(),
        "s3": any((site.data_dir / "files").iterdir()),
    }
    assert on_disk == {name: name != part for name in on_disk}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("CROWDSCRIBE_URL", "scribe.example.org", "must start with https://"),
        ("CROWDSCRIBE_URL", "https://example.org/scribe", "may have no path"),
        ("DATABASE_URL", "mysql://me:secret@127.0.0.1/site", "must start with postgres://"),
        ("DATABASE_URL", "postgres://me:secret@127.0.0.1:{port}/site", "cannot open the database"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line_without_its_password(name, value, cause, tmp_path):
    site = Site(tmp_path)
    site.settings[name] = value.format(port=site.port)
    result = site.run("serve", check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr and "secret" not in result.stderr


def test_behind_a_proxy_plain_http_is_redirected_and_cookies_are_secure(tmp_path):
    site = Site(tmp_path, {"CROWDSCRIBE_URL": "https://scribe.example.org"})
    site.role = "web"
    with site:
        browser = site.browser()
        assert browser.request("GET", "/sign-in/").location == "https://scribe.example.org/sign-in/"
        forwarded = {"Host": "scribe.example.org", "X-Forwarded-Proto": "https"}
        browser.connection.request("GET", "/sign-in/", headers=forwarded)
        page = browser.connection.getresponse()
        assert page.status == 200
        assert "Secure" in page.headers["Set-Cookie"]
        assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
