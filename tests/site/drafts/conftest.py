import pytest
from django.urls import reverse

from testkit.site import run_jobs, upload
from testkit.toy_engine import use_toy_engine

HEARD = "She did not buy ~twelve pears."


@pytest.fixture
def machine(monkeypatch, settings):
    """The toy engine is the site's default, and is treated as a neural model is."""
    use_toy_engine(monkeypatch, lambda model, clip: HEARD)
    settings.DRAFTING_MODEL = "sphinx"


@pytest.fixture
def uploaded(project, requester):
    def post():
        form = {"files": upload("talk.opus"), "cutting": "pauses"}
        requester.post(reverse("upload", args=["talks"]), form)
        run_jobs()
        return project.recordings.get()

    return post


@pytest.fixture
def recording(machine, uploaded):
    """Three clips, each drafted."""
    return uploaded()
