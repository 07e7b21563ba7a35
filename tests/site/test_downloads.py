import io
import zipfile

import pysubs2
import pytest
from django.urls import reverse

from crowdscribe.formats.answers import read_answers
from crowdscribe.hits.answers import as_answers, counted
from tests.site.helpers import answer, body, launched, rows_of, run_jobs, text_clips, transcriber

TYPED = ['=SUM(A1) "oui"', "Ça <b>va</b> --> bien"]


@pytest.fixture
def get(project, requester):
    recording = project.recordings.create(name="../talk")
    clips = text_clips(project, 2)
    for number, clip in enumerate(clips):
        clip.recording, clip.start, clip.end = recording, 10 * number, 10 * number + 2.5
        clip.save()
    launched(project, clips, each=1)
    worker = transcriber(project, "a")
    for text in TYPED:
        answer(worker, text)
    run_jobs()
    return lambda *what, **query: requester.get(reverse("export", args=["talks", *what]), query)


@pytest.mark.parametrize(("file_format", "dialect"), [("tsv", "excel-tab"), ("csv", "excel")])
def test_the_consensus_has_its_times_and_no_formula(get, file_format, dialect):
    rows = rows_of(body(get("consensus", file_format)), dialect)
    assert [(row["clip"], row["start"], row["end"]) for row in rows] == [
        ("clip-0", "0.0", "2.5"),
        ("clip-1", "10.0", "12.5"),
    ]
    assert rows[1]["text"].startswith("ça")
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_raw_answers_read_back_as_they_were(project, get, tmp_path):
    (tmp_path / "answers.tsv").write_bytes(body(get("answers", "tsv")))
    read, stored = read_answers(tmp_path / "answers.tsv"), list(as_answers(counted(project)))
    assert [(a.clip, a.worker, a.text, a.noise, a.confidence) for a in read] == [
        (a.clip, a.worker, a.text, a.noise, a.confidence) for a in stored
    ]


@pytest.mark.parametrize("file_format", ["srt", "vtt"])
def test_subtitles_open_in_another_reader(get, file_format):
    cues = pysubs2.SSAFile.from_string(body(get("consensus", file_format)).decode())
    assert [(cue.start, cue.end) for cue in cues] == [(0, 2500), (10000, 12500)]


def test_several_recordings_come_as_a_zip_with_harmless_names(project, get):
    project.clips.filter(name="clip-1").update(recording=project.recordings.create(name="second"))
    archive = zipfile.ZipFile(io.BytesIO(body(get("consensus", "srt"))))
    assert archive.namelist() == ["_._talk.srt", "second.srt"]
    assert body(get("consensus", "srt", recording="second")) == archive.read("second.srt")
