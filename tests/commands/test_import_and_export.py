"""The two commands, each in a process of its own, with no server."""

import csv
import io
import os
import shutil
import zipfile
from pathlib import Path

import pytest

RECORDING = Path(__file__).parent.parent / "recordings" / "three-sentences.opus"
TABLE = "file,who,said\na,ana,Bon jour.\na,bo,bon jour\na,cy,bon soir\nb,ana,=merci\n"
COLUMNS = ["--clip-column", "file", "--text-column", "said", "--column", "worker=who"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    (folder / "answers.csv").write_text(TABLE)
    (folder / "audio").mkdir()
    shutil.copy(RECORDING, folder / "audio" / "a.opus")
    return folder


@pytest.fixture(scope="module")
def run(cli, folder):
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(RECORDING.parents[2])}
    environment["CROWDSCRIBE_DRAFTING_MODEL"] = "off"
    environment["CROWDSCRIBE_DATA_DIR"] = str(folder / "not" / "there" / "yet")
    return lambda *arguments: cli(*arguments, cwd=folder, env=environment)


@pytest.fixture(scope="module")
def first_import(run):
    return run("import", "Talks", "answers.csv", "--language", "fr", *COLUMNS)


def test_import_makes_the_data_folder_and_a_repeat_adds_only_the_audio(run, first_import, folder):
    assert first_import.returncode == 0 and "4 new answers" in first_import.stderr
    again = run("import", "Talks", "answers.csv", "--audio", "audio", *COLUMNS)
    assert "0 new answers" in again.stderr and "1 of the clips without audio" in again.stderr
    printed = run("export", "Talks", "--format", "tsv", "-o", "-").stdout
    rows = list(csv.DictReader(io.StringIO(printed), dialect="excel-tab"))
    assert [(row["text"], row["used"]) for row in rows] == [("bon jour", "3"), ("merci", "1")]

    made = run("export", "Talks", "--format", "kaldi", "-o", "kaldi")
    assert "1 clip without audio left out" in made.stderr
    assert (folder / "kaldi" / "wav.scp").read_text() == f"a {folder.resolve()}/kaldi/wav/a.wav\n"
    run("export", "Talks", "--format", "srt", "-o", "subtitles.zip")
    assert b"\njour.\n" in zipfile.ZipFile(folder / "subtitles.zip").read("a.srt")


def test_a_failed_import_leaves_no_project(run, first_import, folder):
    (folder / "damaged").mkdir()
    (folder / "damaged" / "b.wav").write_text("not sound")
    failed = run("import", "Other", "answers.csv", "--audio", "damaged", *COLUMNS)
    assert failed.returncode == 1
    assert failed.stderr.splitlines()[-1].startswith("crowdscribe: damaged/b.wav: it is damaged")
    absent = run("export", "Other", "--format", "tsv", "-o", "other.tsv")
    assert "there is no project called 'Other'" in absent.stderr
    assert not (folder / "other.tsv").exists()


def test_a_table_that_is_not_understood_is_refused_in_one_line(run):
    refused = run("import", "Talks", "answers.csv")
    assert refused.returncode == 1
    assert refused.stderr == (
        "crowdscribe: answers.csv, row 1: no column is headed 'clip' or 'text';"
        " the header reads 'file,who,said'\n"
    )


def test_a_draft_is_imported_with_its_recording(run, folder):
    (folder / "said.ctm").write_text("x 1 0.4 0.3 Les 0.9\nx 1 0.7 0.5 enfants 0.5\n")
    done = run("import", "Drafts", "said.ctm", "--audio", RECORDING, "--language", "fr")
    assert "2 words in 1 draft of three-sentences\n  2 clips with no words" in done.stderr
    assert "\tLes enfants\t" in run("export", "Drafts", "--format", "tsv", "-o", "-").stdout
