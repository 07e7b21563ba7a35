"""A real site with a real neural model, the smallest."""

import subprocess
from pathlib import Path

from testkit.deployment import Site
from testkit.services import wait_until
from testkit.site import RECORDING, SENTENCES, rows_of


def processes_with_torch(group):
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,pgid="], text=True).splitlines()
    members = [pid for pid, own in map(str.split, table) if int(own) == group]
    return [pid for pid in members if "libtorch" in Path(f"/proc/{pid}/maps").read_text()]


def test_only_the_model_worker_loads_the_model_and_it_drafts_an_upload(tmp_path):
    with Site(tmp_path, {"CROWDSCRIBE_DRAFTING_MODEL": "openai/whisper-tiny"}) as site:
        admin = site.browser()
        admin.sign_up(site.setup_link(), "admin")
        admin.fill("/new-project/", name="Talks")
        admin.upload("/projects/talks/recordings/upload/", "files", RECORDING, cutting="pauses")
        wait_until(lambda: not site.jobs("queued", "running", "waiting"), "the drafts", 300)
        rows = rows_of(admin.get("/projects/talks/export/consensus.tsv").content)
        assert [row["unchecked"] for row in rows] == ["yes"] * 3, site.logs()
        for row, said in zip(rows, SENTENCES, strict=True):
            assert len(set(row["readable"].split()) & set(said["text"].split())) >= 4
        assert (
            "Drafted by openai/whisper-tiny, revision" in admin.get("/projects/talks/clips/1/").text
        )
        for page in ("recordings/1/read", "models", "recordings"):
            assert admin.answers(f"/projects/talks/{page}/"), page
        groups = [site.processes["serve"].pid, *site.launched_workers()]
        assert sorted(len(processes_with_torch(group)) for group in groups) == [0, 0, 0, 1]
    assert "Traceback" not in site.logs()
