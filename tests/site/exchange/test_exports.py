"""Every export, opened with a reader that others wrote."""

import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pysubs2
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from praatio import textgrid

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.clip_audio import load_samples, store_samples
from crowdscribe.apps.exchange import transfers
from crowdscribe.apps.exchange.exports import word_times
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.hits.counted_answers import as_answers, counted
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.review.corrections import correct
from crowdscribe.audio.files import SAMPLE_RATE, read_samples
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.text.normalise import spoken_form
from testkit.site import SENTENCES, body, rows_of, run_jobs, spoken_clips, text_clips

TYPED = ['=SUM(A1) "oui"', "Ça <b>va</b> --> bien"]
SAID = [spoken_form(row["text"]) for row in SENTENCES]


def fill(project, recording_name, clips, texts):
    recording = project.recordings.create(name=recording_name, seconds=30)
    project.clips.update(recording=recording)
    answers = [
        Answer(clip.name, "ana", text, speaker="Dr Núñez", noise=False, confidence=3)
        for clip, text in zip(clips, texts, strict=True)
    ]
    import_answers(project, answers, {}, "answers")
    refresh().enqueue(project)
    run_jobs()


@pytest.fixture
def typed(project):
    """Awkward text in French, for which there is no speech model."""
    clips = text_clips(project, 2)
    project.clips.filter(name="clip-1").update(start=10, end=12.5)
    fill(project, "../talk", clips, TYPED)


@pytest.fixture
def spoken(project):
    fill(project, "a talk", spoken_clips(project), [row["text"] for row in SENTENCES])


@pytest.fixture
def export(project, requester):
    def ask(file_format, content="consensus", **terms):
        terms |= {"format": file_format, "content": content}
        response = requester.post(reverse("export", args=["talks"]), terms)
        if response.status_code == 302:
            run_jobs()
            made = project.exports.latest("pk")
            assert made.file_name in requester.get(response.url).text
            response = requester.get(reverse("exported-file", args=["talks", made.pk]))
        return body(response)

    return ask


def unpacked(content, folder):
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    return folder


@pytest.mark.parametrize(("file_format", "dialect"), [("tsv", "excel-tab"), ("csv", "excel")])
def test_tables_have_times_and_no_formula(typed, export, file_format, dialect):
    rows = rows_of(export(file_format), dialect)
    assert [(row["clip"], row["start"], row["end"]) for row in rows] == [
        ("clip-0", "0.0", "2.0"),
        ("clip-1", "10.0", "12.5"),
    ]
    assert rows[1]["text"].startswith("ça")
    assert rows_of(export(file_format, "answers"), dialect)[0]["text"] == "'" + TYPED[0]


@pytest.mark.parametrize("file_format", ["tsv", "csv", "jsonl"])
def test_raw_answers_read_back_without_the_rejected(project, typed, export, file_format, tmp_path):
    rejected = {("clip-0", "bo"): Assignment.Status.REJECTED}
    import_answers(project, [Answer("clip-0", "bo", "spam")], {}, "more", rejected)
    (tmp_path / "answers").write_bytes(content := export(file_format, "answers"))
    assert b"spam" in content
    assert read_answers(tmp_path / "answers") == list(as_answers(counted(project)))


def test_pseudonyms_hide_workers_and_still_tell_them_apart(project, typed, export):
    import_answers(project, [Answer("clip-0", "bo", "non")], {}, "more")
    content = export("tsv", "answers", pseudonymise="on")
    first, second, third = (row["worker"] for row in rows_of(content))
    assert first == third != second and not {first, second} & {"ana", "bo"}
    assert content == export("tsv", "answers", pseudonymise="on")


def test_a_correction_is_what_every_format_holds(project, typed, export):
    correct(project.clips.get(name="clip-1"), "Très bien [rires] merci.", None)
    assert export("txt").decode().endswith("Très bien [rires] merci.\n")
    assert "Très bien [rires] merci." in export("srt").decode()
    assert [line.split()[4:] for line in export("ctm").decode().splitlines()[-3:]] == [
        [word, "1.000"] for word in ["très", "bien", "merci"]
    ]


def test_gold_stands_for_a_clip_that_has_no_consensus(project, spoken, export, tmp_path):
    Consensus.objects.filter(text=SAID[1]).delete()
    project.clips.update(gold="Buy 2 apples.")
    rows = rows_of(export("tsv"))
    assert [(row["text"], row["used"]) for row in rows] == [
        (SAID[0], "1"),
        ("buy two apples", "0"),
        (SAID[2], "1"),
    ]
    assert export("txt").count(b"Buy 2 apples.") == export("srt").count(b"Buy 2 apples.") == 1
    manifest = unpacked(export("nemo", min_confidence=1), tmp_path / "set") / "manifest.json"
    assert json.loads(manifest.read_text())["text"] == "buy two apples"


@pytest.mark.parametrize("file_format", ["srt", "vtt"])
def test_without_a_model_subtitles_take_their_clips_times(project, typed, export, file_format):
    cues = pysubs2.SSAFile.from_string(export(file_format).decode())
    assert [(cue.start, cue.end) for cue in cues] == [(0, 2000), (10000, 12500)]
    assert project.exports.get().note.startswith("2 clips could not be aligned")


def test_several_recordings_come_as_a_zip_with_harmless_names(project, typed, export):
    project.clips.filter(name="clip-1").update(recording=project.recordings.create(name="second"))
    archive = zipfile.ZipFile(io.BytesIO(export("srt")))
    assert sorted(archive.namelist()) == ["_._talk.srt", "second.srt"]
    assert export("srt", recording="second") == archive.read("second.srt")


def test_times_come_from_the_audio_and_are_found_once(project, export, tmp_path, monkeypatch):
    """Two seconds of silence go before each sentence, so even spacing would start too early."""
    clips = spoken_clips(project)
    for number, clip in enumerate(clips):
        hush = np.random.default_rng(0).integers(-3, 4, 2 * SAMPLE_RATE, np.int16)
        samples = np.concatenate([hush, load_samples(str(clip.audio))])
        clip.audio, clip.start = store_samples(project, samples), 10 * number
        clip.end = clip.start + len(samples) / SAMPLE_RATE
        clip.save()
    fill(project, "a talk", clips, [row["text"] for row in SENTENCES])
    (tmp_path / "grid").write_bytes(export("textgrid"))
    monkeypatch.delattr(word_times, "_align")
    grid = textgrid.openTextgrid(tmp_path / "grid", includeEmptyIntervals=False)
    words = grid.getTier("Dr Núñez - words").entries
    assert " ".join(word.label for word in words) == " ".join(SAID)
    assert all(word.start % 10 > 1.9 for word in words) and grid.maxTimestamp == 30
    assert len(grid.getTier("Dr Núñez - utterances").entries) == 3
    cues = pysubs2.SSAFile.from_string(export("vtt").decode())
    assert {cue.start for cue in cues} <= {round(1000 * word.start) for word in words}


def test_sclite_scores_the_ctm(spoken, export, program, tmp_path):
    (tmp_path / "said.ctm").write_bytes(export("ctm"))
    texts = ["wrong " + SAID[0].partition(" ")[2], *SAID[1:]]
    (tmp_path / "gold.stm").write_text(
        "".join(
            f"a_talk 1 one {row['start']} {row['end']} {text}\n"
            for row, text in zip(SENTENCES, texts, strict=True)
        )
    )
    files = ["-r", "gold.stm", "stm", "-h", "said.ctm", "ctm"]
    command = [program("sctk"), "sclite", *files, "-o", "rsum", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    total = next(line for line in report.stdout.splitlines() if "| Sum" in line)
    count = len(" ".join(SAID).split())
    assert total.replace("|", " ").split()[1:7] == list(map(str, [3, count, count - 1, 1, 0, 0]))


READ_WITH_LHOTSE = """
import json
from lhotse import CutSet, validate
from lhotse.kaldi import load_kaldi_data_dir
recordings, supervisions, _ = load_kaldi_data_dir(".", 16000)
cuts = CutSet.from_manifests(recordings, supervisions)
validate(cuts, read_data=True)
print(json.dumps([[s.text, s.speaker, c.load_audio().size] for c in cuts for s in c.supervisions]))
"""


def test_lhotse_loads_the_kaldi_folder(spoken, export, tmp_path):
    folder = unpacked(export("kaldi"), tmp_path / "kaldi")
    loaded = subprocess.check_output([sys.executable, "-c", READ_WITH_LHOTSE], cwd=folder)
    lengths = [(float(row["end"]) - float(row["start"])) * SAMPLE_RATE for row in SENTENCES]
    assert json.loads(loaded) == [
        [text, "Dr_Núñez", pytest.approx(length, abs=16)]
        for text, length in zip(SAID, lengths, strict=True)
    ]


@pytest.mark.parametrize(
    ("file_format", "manifest", "path_key", "text_key"),
    [
        ("nemo", "manifest.json", "audio_filepath", "text"),
        ("audiofolder", "train/metadata.jsonl", "file_name", "transcription"),
    ],
)
def test_a_training_set_holds_the_confident_clips_and_their_audio(
    spoken, export, tmp_path, file_format, manifest, path_key, text_key
):
    Consensus.objects.update(confidence=0.9)
    Consensus.objects.filter(text=SAID[1]).update(confidence=0.89)
    manifest = unpacked(export(file_format, min_confidence=0.9), tmp_path / "set") / manifest
    rows = [json.loads(line) for line in manifest.read_text().splitlines()]
    assert [row[text_key] for row in rows] == [SAID[0], SAID[2]]
    for row in rows:
        seconds = len(read_samples(manifest.parent / row[path_key])) / SAMPLE_RATE
        assert seconds == pytest.approx(row["duration"], abs=0.001)


def test_what_cannot_be_exported_is_refused_with_the_reason(project, typed, requester):
    url = reverse("export", args=["talks"])
    assert "come as a table" in requester.post(url, {"format": "srt", "content": "answers"}).text
    project.clips.update(audio="")
    assert "both audio and" in requester.post(url, {"format": "nemo", "content": "consensus"}).text
    assert not project.exports.exists() and not project.audit_entries.filter(action="exported")


def test_exports_are_audited_and_old_files_are_deleted(
    project, typed, export, requester, monkeypatch
):
    monkeypatch.setattr(transfers, "KEPT_EXPORTS", 1)
    body(requester.get(reverse("download", args=["talks", "answers", "csv"])))
    export("srt")
    old = project.exports.get().stored_name
    export("ctm", min_confidence=0.01)
    assert not default_storage.exists(old) and project.exports.count() == 1
    entries = project.audit_entries.filter(action="exported").order_by("pk")
    assert list(entries.values_list("actor", "detail")) == [
        ("owner", "Raw answers as CSV"),
        ("owner", "Consensus as SRT"),
        ("owner", "Consensus as CTM, confidence at least 0.01"),
    ]


def test_a_gap_reaches_readers_and_keeps_its_clip_out_of_training(project, export, tmp_path):
    texts = [row["text"] for row in SENTENCES]
    texts[1] = texts[1].replace(" ", " [inaudible] ", 1)
    fill(project, "a talk", spoken_clips(project), texts)
    for file_format in ("txt", "srt", "vtt", "tsv"):
        assert b"[inaudible]" in export(file_format)
    assert b"inaudible" not in export("ctm")
    lines = (unpacked(export("nemo"), tmp_path) / "manifest.json").read_text().splitlines()
    assert [json.loads(line)["text"] for line in lines] == [SAID[0], SAID[2]]
    assert "1 clip with a gap" in project.exports.latest("pk").note
