"""adapt, transcribe and segment, as a user runs them."""

import csv
import shutil

import jiwer
import numpy as np
import pytest
from click.testing import CliRunner
from pocketsphinx import Decoder

from crowdscribe.audio.files import flac_bytes
from crowdscribe.cli.main import crowdscribe
from crowdscribe.engines.sphinx.model import load_model
from crowdscribe.errors import InputError
from tests.speech.conftest import RECORDING


def run(*arguments):
    """In this process, which has the model loaded already."""
    return CliRunner().invoke(crowdscribe, list(map(str, arguments)), catch_exceptions=False)


def rows_of(text):
    return list(csv.DictReader(text.splitlines(), dialect="excel-tab"))


@pytest.fixture
def audio(tmp_path, sentences):
    (tmp_path / "audio").mkdir()
    for number, utterance in enumerate(sentences):
        (tmp_path / "audio" / f"clip{number}.flac").write_bytes(flac_bytes(utterance.sound))
    return tmp_path / "audio"


@pytest.fixture
def table(tmp_path, sentences):
    texts = [" ".join(one.words) for one in sentences]
    lines = [
        f"clip{number}\t{worker}\t{speaker}\t{text.replace('river', 'rivver')}\n"
        for number, (text, speaker) in enumerate(zip(texts, ["Ann", "Ann", "../Bo"], strict=True))
        for worker in "ab"
    ]
    (tmp_path / "answers.tsv").write_text("clip\tworker\tspeaker\ttext\n" + "".join(lines))
    return tmp_path / "answers.tsv"


def test_an_adapted_model_transcribes_here_and_in_stock_pocketsphinx(
    table, audio, tmp_path, sentences, english
):
    model = tmp_path / "model"
    result = run("adapt", table, "--audio", audio, "-o", model, "--acoustic-only")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "pronunciations guessed for 1 new word\n" in result.stderr
    assert load_model(model).acoustic.fingerprint != english.acoustic.fingerprint
    (row,) = rows_of(run("transcribe", audio / "clip1.flac", "--model", model, "--quick").stdout)
    assert row["clip"] == "clip1"
    assert jiwer.wer(" ".join(sentences[1].words), row["text"]) < 0.25
    decoder = Decoder(hmm=str(model / "acoustic"), dict=str(model / "words.dict"), lm=None)
    assert decoder.lookup_word("rivver") == "R IH V ER"


def test_each_speaker_gets_a_model_inside_the_output(table, audio, tmp_path):
    archive = shutil.make_archive(tmp_path / "clips", "zip", audio)
    options = "--per-speaker", "--acoustic-only", "--adaptation", "global", "--fusion", "rover"
    assert run("adapt", table, "--audio", archive, "-o", tmp_path / "out", *options).exit_code == 0
    means = {m.name: (m / "acoustic/means").read_bytes() for m in (tmp_path / "out").iterdir()}
    assert sorted(means) == ["%2E%2E%2FBo", "Ann"]
    assert len(set(means.values())) == 2


def test_adapt_leaves_a_folder_of_other_files_alone(table, audio):
    with pytest.raises(InputError, match="files that crowdscribe did not write"):
        run("adapt", table, "--audio", audio, "-o", audio)
    assert len(list(audio.iterdir())) == 3


def test_adapt_on_silence_writes_nothing(table, audio, tmp_path):
    for path in audio.iterdir():
        path.write_bytes(flac_bytes(np.zeros(16_000, np.int16)))
    with pytest.raises(InputError, match="no clip could be aligned"):
        run("adapt", table, "--audio", audio, "-o", tmp_path / "model", "--model", "sphinx")
    assert not (tmp_path / "model").exists()


def test_a_spanish_model_gets_its_first_language_model(real_data, tmp_path):
    with (real_data / "spanish" / "gold.tsv").open(encoding="utf-8") as file:
        prompts = [row for row in rows_of(file.read()) if 2 < float(row["seconds"]) < 6][:25]
    table, audio = tmp_path / "script.tsv", real_data / "spanish" / "audio"
    lines = (f"{row['clip']}\t{row['text']}\n" for row in prompts)
    table.write_text("clip\ttext\n" + "".join(lines), encoding="utf-8")
    base, spanish = real_data / "models" / "es-ptm", ("--language", "es")
    (clip,) = audio.glob("agent-incorrect.*")
    with pytest.raises(InputError, match="no language model"):
        run("transcribe", clip, "--model", base, *spanish)
    run("adapt", table, "--audio", audio, "-o", tmp_path / "es", "--model", base, *spanish)
    (row,) = rows_of(run("transcribe", clip, "--model", tmp_path / "es", *spanish).stdout)
    assert "por favor ingrese su numero de agente" in row["text"]


def test_transcribe_names_a_bad_file_before_it_decodes_any(cli, audio, table):
    result = cli("transcribe", audio / "clip0.flac", table)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"crowdscribe: {table}: it is damaged, or not an audio or video file\n"


def test_segment_prints_each_sentence(cli, sentence_times):
    rows = rows_of(cli("segment", RECORDING).stdout)
    times = [float(row[edge]) for row in rows for edge in ("start", "end")]
    assert times == pytest.approx([time for one in sentence_times for time in one[:2]], abs=0.35)


def test_segment_names_a_channel_that_is_not_there():
    with pytest.raises(InputError, match="no channel 2, only 1"):
        run("segment", RECORDING, "--channel", 2)
