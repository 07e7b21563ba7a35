"""docker-compose.yml's own commands and health checks, as plain processes that share no disk."""

import html
import json
import re
import subprocess
import sys

import pytest

from testkit.deployment import COMPOSED, ROOT, Composed, Site
from testkit.http_browser import QUESTIONNAIRE, assignment_in
from testkit.services import wait_until
from testkit.site import RECORDING, SENTENCES, rows_of

TALKS = "/projects/talks/"
ROLES = [name for name, service in COMPOSED.items() if "build" in service]


@pytest.fixture
def resolved(program, tmp_path):
    """The services as Compose reads them, with the example's settings filled in."""
    example = (ROOT / "deploy" / "example.env").read_text()
    filled = re.sub(r"(?m)^#?([A-Z0-9_]+=)$", r"\g<1>0123456789abcdef" + "fedcba98" * 6, example)
    filled = re.sub(r"(?m)^#(?=[A-Z0-9_]+=)", "", filled)
    (tmp_path / "env").write_text(filled.replace("http://localhost", "https://scribe.example.org"))
    command = [program("docker-compose"), "--env-file", tmp_path / "env", "config", "--format=json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env={}))["services"]


def test_compose_accepts_the_file_and_its_settings_pass_the_deployment_check(resolved, tmp_path):
    assert set(resolved) == {*ROLES, "proxy", "database", "redis", "storage"}
    assert all("healthcheck" in service for service in resolved.values())
    assert [name for name, service in resolved.items() if "ports" in service] == ["proxy"]
    # The check opens no connection, and these make sure that it could reach no other host.
    local = {"DATABASE_URL": "postgres://127.0.0.1:1/none", "AWS_EC2_METADATA_DISABLED": "true"}
    site = Site(tmp_path, resolved["web"]["environment"] | local)
    check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    output = subprocess.check_output(check, env=site.environment(), text=True)
    assert output == "System check identified no issues (2 silenced).\n"  # HSTS asks no more.


def test_compose_passes_on_every_setting_and_the_docs_explain_it():
    source = (ROOT / "crowdscribe" / "platform" / "settings.py").read_text()
    read = set(re.findall(r'(?:env\.\w+|_address)\("(\w+)"', source))
    assert read - set(COMPOSED["web"]["environment"]) == {"CROWDSCRIBE_DATA_DIR"}  # The image's.
    docs = (ROOT / "docs" / "running.md").read_text()
    assert [name for name in read if f"`{name}`" not in docs] == []


def transcribe_everything(site, invitation, name, mistake):
    browser = site.browser()
    browser.sign_up(invitation, name)
    page = browser.post(f"{TALKS}work/", {"native_language": "en", "experienced": "yes"})
    for sentence in SENTENCES:
        path = f"{TALKS}work/{assignment_in(page)}/"
        assert browser.answers(path) and browser.answers(f"{path}audio/")
        words = sentence["text"].split()
        words[mistake] = name
        page = browser.post(path, {"text": " ".join(words), **QUESTIONNAIRE})
    assert assignment_in(page) is None


def test_the_whole_pipeline_runs_on_two_workers(postgresql, redis, s3, tmp_path):
    settings = postgresql.for_new_site() | redis.for_new_site() | s3.for_new_site()
    with Composed(tmp_path, settings, ROLES) as site:

        def settled():
            wait_until(lambda: not site.jobs("queued", "running", "waiting"), "the jobs", 180)

        admin = site.browser()
        admin.sign_up(site.setup_link(), "admin")
        admin.fill("/new-project/", name="Talks")
        admin.upload(f"{TALKS}recordings/upload/", "files", RECORDING, cutting="pauses")
        settled()
        quote = admin.fill(f"{TALKS}batches/new/", name="First")
        terms = html.unescape(quote.find(r'name="agreed" value="(.*?)"'))
        admin.fill(f"{TALKS}batches/new/", name="First", agreed=terms)
        invitation = admin.fill(f"{TALKS}people/").find(r"/join/[\w-]+/")
        for mistake, name in enumerate(["ana", "ben", "cy"]):
            transcribe_everything(site, invitation, name, mistake)
        experiment = admin.fill(f"{TALKS}experiments/new/", start="").path
        settled()
        assert site.jobs("failed") == 0
        consensus = rows_of(admin.get(f"{TALKS}export/consensus.tsv").content)
        assert [row["readable"] for row in consensus] == [row["text"] for row in SENTENCES]
        results = rows_of(admin.get(f"{experiment}results.csv").content, "excel")
        assert results[0]["system"] == "baseline" and len(results) > 1
    for worker in ("short-worker", "worker"):
        assert "ran for" in (tmp_path / f"{worker}.log").read_text()
    assert list(tmp_path.glob("*/files/**/*")) == []
    assert "Traceback" not in site.logs()
