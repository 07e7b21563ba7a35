"""A conversation with a hole and an unchecked draft, exported from the page."""

import io
import json
import re
import zipfile

import mammoth
import numpy as np
import pytest
from django.urls import reverse
from pympi import Eaf

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.formats.answer import Answer
from testkit.site import body, run_jobs, text_clips

PAGE = reverse("export", args=["talks"])
TURNS = [
    ("Dr Lee", "Où avez-vous le plus mal ?", None),
    ("Ana", "Me duele la cabeza desde hace 2 semanas.", None),
    ("Ana", None, None),
    ("Bo", "Ja.", "German"),
    ("Dr Lee", "Prenez ceci.", None),
]


@pytest.fixture
def visit(project):
    clips = text_clips(project, 5)
    project.other_languages = ["es", "de"]
    project.save()
    recording = project.recordings.create(name="a visit", file_name="Ana Ruiz.mp3", seconds=50)
    answers = []
    for at, (clip, (who, text, language)) in enumerate(zip(clips, TURNS, strict=True)):
        clip.recording, clip.start, clip.end = recording, 10 * at, 10 * at + 5
        clip.speaker, _ = project.speakers.get_or_create(name=who)
        clip.save()
        answers += [Answer(clip.name, "a", text, language=language)] if text else []
    import_answers(project, answers, {}, "")
    refresh().enqueue(project)
    run_jobs()
    Consensus.objects.filter(clip__name="clip-4").update(used=0, checked=False)


@pytest.fixture
def export(project, visit, requester):
    def ask(file_format, **terms):
        response = requester.post(PAGE, {"format": file_format, "content": "consensus", **terms})
        if response.status_code == 302:
            run_jobs()
            made = project.exports.latest("pk")
            response = requester.get(reverse("exported-file", args=["talks", made.pk]))
        return body(response)

    return ask


def test_documents_mark_the_hole_and_the_draft_and_need_no_audio(project, export):
    project.clips.update(audio="")
    paragraphs = export("paragraphs").decode().strip().split("\n\n")
    assert paragraphs[2:] == [
        "[0:10] Ana: Me duele la cabeza desde hace 2 semanas.",
        "[not transcribed: 0:20 to 0:25]",
        "[0:30] Bo: Ja.",
        "[unchecked machine draft: 0:40 to 0:45]",
        "[0:40] Dr Lee: Prenez ceci.",
    ]
    in_word = mammoth.extract_raw_text(io.BytesIO(export("docx"))).value
    assert in_word.split() == re.sub(r"\[([\d:]+)\]", r"\1", " ".join(paragraphs)).split()
    assert project.exports.get().file_name == "talks-consensus.docx"


def test_files_for_other_tools_mark_them_too(project, export, tmp_path):
    whole = json.loads(export("json"))
    assert whole["missing"] == [{"start": 20, "end": 25, "cause": "not transcribed"}]
    assert [one["unchecked"] for one in whole["segments"]] == [False, False, False, True]
    (tmp_path / "eaf").write_bytes(elan := export("eaf"))
    assert Eaf(str(tmp_path / "eaf")).get_annotation_data_for_tier("remarks") == [
        (20_000, 25_000, "not transcribed"),
        (40_000, 45_000, "unchecked machine draft"),
    ]
    assert b"./a%20visit.mp3" in elan and b"Ruiz" not in elan
    assert export("stm").decode().splitlines()[-3:] == [
        "a_visit 1 unknown 20.000 25.000 IGNORE_TIME_SEGMENT_IN_SCORING",
        "a_visit 1 Bo 30.000 35.000 <checked> ja",
        "a_visit 1 Dr_Lee 40.000 45.000 <unchecked> prenez ceci",
    ]


def test_rttm_has_a_turn_with_no_transcript_but_none_where_nobody_speaks(project, export):
    Consensus.objects.filter(clip__name="clip-3").update(readable="")
    turns = [line.split() for line in export("rttm").decode().splitlines()]
    assert [(turn[3], turn[7]) for turn in turns] == [
        *[("0.000", "Dr_Lee"), ("10.000", "Ana"), ("20.000", "Ana"), ("40.000", "Dr_Lee")]
    ]
    assert project.exports.get().note == ""


def test_a_training_set_has_splits_and_each_clips_language(export, monkeypatch):
    monkeypatch.setattr(
        "crowdscribe.apps.exchange.exports.training.load_samples", lambda _: np.zeros(9, "i2")
    )
    archive = zipfile.ZipFile(io.BytesIO(export("nemo")))
    rows = [json.loads(line) for line in archive.read("manifest.json").splitlines()]
    assert [row["lang"] for row in rows] == ["fr", "es", "de"]
    assert rows[1]["text"].endswith("hace dos semanas")
    assert all(json.loads(archive.read(f"{row['split']}_manifest.json")) == row for row in rows)
