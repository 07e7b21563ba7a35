"""Import, export and tokens in a browser, and the script of docs/api.md against a real site."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from testkit.site import RECORDING, SENTENCES

SAID = " ".join(row["text"] for row in SENTENCES)


@pytest.fixture
def files(tmp_path):
    rows = "".join(f"talk\t{worker}\t{SAID}\n" for worker in ("ana", "bo", "cy"))
    (tmp_path / "answers.tsv").write_text(f"clip\tworker\ttext\n{rows}")
    with zipfile.ZipFile(tmp_path / "audio.zip", "w") as archive:
        archive.write(RECORDING, "talk.opus")
    return tmp_path / "answers.tsv", tmp_path / "audio.zip"


def test_a_table_goes_in_and_subtitles_come_out(site, files, assert_accessible):
    page = site.new_project("Files")
    project = page.url
    page.goto(f"{project}import/")
    assert_accessible(page)
    page.set_input_files("[name=table]", files[0])
    page.set_input_files("[name=audio]", files[1])
    page.click("text=Upload and preview")
    expect(page.locator(".sample")).to_contain_text(SAID[:30])
    assert_accessible(page)
    page.get_by_role("button", name="Import", exact=True).click()
    page.click("text=See the clips")
    expect(page.locator("main")).to_contain_text(SAID.split()[1].lower())

    page.goto(f"{project}export/")
    page.get_by_label("SRT").check()
    page.click("#export button")
    with page.expect_download() as download:
        page.click("text=talk.srt")
    assert SAID[:12] in download.value.path().read_text()
    assert_accessible(page)


def test_the_script_in_the_docs_runs_with_a_new_token(site, files, tmp_path, assert_accessible):
    page = site.admin_page()
    page.goto("/tokens/")
    page.fill("[name=name]", "The docs")
    page.click("text=Make a token")
    token = page.input_value("#secret")
    assert_accessible(page)
    page.click("text=the API")
    launching = page.locator(".opblock[id$=-launch_batch]")
    launching.locator(".opblock-summary-control").click()
    expect(launching).to_contain_text("assignments_per_hit")
    assert_accessible(page)

    docs = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    script = re.search(r"(?s)```python\n(.*?)```", docs)[1]
    command = [sys.executable, "-c", script, site.url, token, *files, tmp_path / "set.zip"]
    printed = subprocess.check_output(command, text=True, timeout=240)
    assert printed == f"talk\t{SAID}\n"
    with zipfile.ZipFile(tmp_path / "set.zip") as archive:
        clip = json.loads(archive.read("manifest.json"))
        assert clip["readable"] == SAID and clip["audio_filepath"] in archive.namelist()
