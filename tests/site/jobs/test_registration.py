import re
import subprocess
import sys

import pytest

from testkit.deployment import ROOT, Site

AS_A_WORKER = "import django, sys; django.setup(); print(*sys.modules)"


@pytest.mark.slow
def test_a_worker_knows_every_job_and_receiver(tmp_path):
    """It imports each app's `tasks`, and no views. Other tests run where everything is imported."""
    declaring = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in (ROOT / "crowdscribe").rglob("*.py")
        if re.search(r"^@(job_kind|receiver)\(", path.read_text("utf-8"), re.MULTILINE)
    }
    settings = {"DJANGO_SETTINGS_MODULE": "crowdscribe.platform.settings"}
    environment = Site(tmp_path, settings).environment()
    loaded = subprocess.check_output(
        [sys.executable, "-c", AS_A_WORKER], env=environment, text=True
    )
    assert declaring and declaring - set(loaded.split()) == set()
