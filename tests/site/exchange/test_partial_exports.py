"""An export says which clips it lacks."""

import numpy as np
import pytest
from django.urls import reverse

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.formats.answer import Answer
from testkit.site import body, run_jobs, text_clips

PAGE = reverse("export", args=["talks"])


@pytest.fixture
def partly(project):
    """Of five clips, ten seconds apart, the first and the fourth are transcribed."""
    recording = project.recordings.create(name="talk", seconds=50)
    for at, clip in enumerate(text_clips(project, 5)):
        clip.recording, clip.start, clip.end = recording, 10 * at, 10 * at + 5
        clip.save()
    import_answers(
        project, [Answer("clip-0", "a", "Un."), Answer("clip-3", "a", "Quatre.")], {}, ""
    )
    refresh().enqueue(project)
    run_jobs()


def asked(requester, file_format, **terms):
    return requester.post(PAGE, {"format": file_format, "content": "consensus", **terms})


def test_plain_text_marks_each_hole(partly, requester):
    assert "3 clips of 5 have no consensus yet" in requester.get(PAGE).text
    assert body(asked(requester, "txt")).decode().splitlines()[2:] == [
        "Un.",
        "[not transcribed: 0:10 to 0:25]",
        "Quatre.",
        "[not transcribed: 0:40 to 0:45]",
    ]
    Consensus.objects.update(confidence=1)
    Consensus.objects.filter(clip__name="clip-0").update(confidence=0.2)
    filtered = body(asked(requester, "txt", min_confidence=0.9)).decode()
    assert "[under a confidence of 0.9: 0:00 to 0:05]" in filtered


@pytest.mark.parametrize("file_format", ["srt", "textgrid", "nemo"])
def test_a_prepared_file_lists_what_it_lacks(project, partly, requester, file_format, monkeypatch):
    monkeypatch.setattr(
        "crowdscribe.apps.exchange.exports.training.load_samples", lambda _: np.zeros(9, "i2")
    )
    project.recordings.create(name="uncut")
    asked(requester, file_format)
    run_jobs()
    page = requester.get(PAGE).text
    assert "3 clips are not transcribed, and so missing: talk 0:10 to 0:25; talk 0:40 to" in page
    assert "No clips have been cut from uncut." in page


@pytest.mark.parametrize("file_format", ["txt", "srt"])
def test_with_no_transcript_there_is_a_reason_and_no_empty_file(project, requester, file_format):
    text_clips(project, 1)
    assert "nothing to export" in asked(requester, file_format).text
