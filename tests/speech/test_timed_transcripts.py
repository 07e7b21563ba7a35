"""`transcribe --format`, as a user runs it."""

import json
import shutil

import jiwer
import mammoth
import numpy as np
import pysubs2
import pytest
from click.testing import CliRunner
from praatio import textgrid
from pympi import Eaf

from crowdscribe.audio.files import flac_bytes
from crowdscribe.cli import timed_transcripts
from crowdscribe.cli.main import crowdscribe
from crowdscribe.engines.interface import HeardWord, Hypothesis
from crowdscribe.errors import InputError
from testkit.site import SENTENCES
from tests.speech.conftest import RECORDING


def transcribe(*arguments):
    arguments = ["transcribe", "--quick", *map(str, arguments)]
    return CliRunner().invoke(crowdscribe, arguments, catch_exceptions=False)


def test_a_recording_is_cut_at_its_pauses_and_its_words_are_timed():
    whole = json.loads(transcribe(RECORDING, "--format", "json").stdout)
    assert whole["recording"] == RECORDING.stem
    for segment, said in zip(whole["segments"], SENTENCES, strict=True):
        assert segment["unchecked"] and segment["speaker"] is None
        assert jiwer.wer(said["text"].lower(), segment["spoken"]) < 0.6
        for word in segment["words"]:
            assert (
                float(said["start"]) - 0.3 < word["start"] < word["end"] < float(said["end"]) + 0.3
            )


class Steady:
    """Hears the same in every clip."""

    def recognise(self, clip):
        return Hypothesis("en", [HeardWord(0.2, 0.5, "Take"), HeardWord(0.5, 1, "25.")])


def test_several_recordings_make_one_document_or_a_folder(tmp_path):
    audio = {name: shutil.copy(RECORDING, tmp_path / f"{name}.opus") for name in ("a", "b")}
    for file_format, output in [("docx", "both.docx"), ("eaf", "elan")]:
        timed_transcripts.write_transcripts(
            audio, Steady(), 2, "en", file_format, tmp_path / output, speakers=None
        )
    with (tmp_path / "both.docx").open("rb") as file:
        text = mammoth.extract_raw_text(file).value
    assert text.count("Take 25.") == 6 and text.count("[unchecked machine draft: 0:00 to") == 2
    eaf = Eaf(str(tmp_path / "elan" / "b.eaf"))
    words = eaf.get_annotation_data_for_tier("utterances - words")
    assert [text for *_, text in words] == ["take", "twenty", "five"] * 3
    assert (tmp_path / "elan" / eaf.get_linked_files()[0]["RELATIVE_MEDIA_URL"]).samefile(
        audio["b"]
    )


def test_silence_gives_an_empty_transcript_in_every_format_and_says_so(tmp_path, capsys):
    (silence := tmp_path / "hush.flac").write_bytes(flac_bytes(np.zeros(1600, np.int16)))
    for name in timed_transcripts.FORMAT_NAMES:
        audio, output = {"hush": silence}, tmp_path / name
        file_format = timed_transcripts.chosen_format(name, output, audio)
        timed_transcripts.write_transcripts(audio, Steady(), 1, "en", file_format, output, None)
        assert output.is_file() and "hush" in capsys.readouterr().err
    assert not pysubs2.load(tmp_path / "vtt").events
    assert textgrid.openTextgrid(tmp_path / "textgrid", False).maxTimestamp == 0.1


def test_a_path_that_will_not_do_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not say which format"):
        transcribe(RECORDING, "-o", tmp_path / "talk.pdf")
    copy = shutil.copy(RECORDING, tmp_path)
    with pytest.raises(InputError, match="would be overwritten"):
        transcribe(copy, "--format", "srt", "-o", copy)
