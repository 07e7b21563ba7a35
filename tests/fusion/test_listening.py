import csv
import json
import wave
from pathlib import Path

import pytest

from crowdscribe import Answer, fuse, score
from crowdscribe.audio.files import SAMPLE_RATE, read_samples
from crowdscribe.engines.registry import load_model
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.settings import Settings
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.sound.measuring import measure_evidence
from crowdscribe.text.normalise import spoken_form

RECORDING = Path(__file__).parent.parent / "recordings" / "three-sentences.opus"
with RECORDING.with_suffix(".tsv").open(encoding="utf-8") as table:
    SENTENCE = next(csv.DictReader(table, dialect="excel-tab"))
SAID = spoken_form(SENTENCE["text"])
ANSWERS = [
    Answer("clip", "a", SAID),
    Answer("clip", "b", SAID.replace("river", "station")),
]


@pytest.fixture(scope="module")
def samples():
    start, end = (round(float(SENTENCE[edge]) * SAMPLE_RATE) for edge in ("start", "end"))
    return read_samples(RECORDING)[max(0, start - 2000) : end + 2000]


def folder_with(folder, frames):
    with wave.open(str(folder / "clip.wav"), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(frames)
    return folder


def test_the_audio_settles_what_the_text_gets_wrong(samples, tmp_path):
    assert fuse(ANSWERS)["clip"].text != SAID
    heard = fuse(ANSWERS, audio=folder_with(tmp_path, samples.tobytes()), model="sphinx")["clip"]
    assert heard.text == SAID
    fits = {
        worker: one.own.alignment for worker, one in zip(heard.workers, heard.scores, strict=True)
    }
    assert fits["a"] == 1 > fits["b"]


@pytest.mark.parametrize("texts", [[SAID, SAID, "привет 猫"], [SAID, SAID, SAID * 200]])
def test_answers_that_cannot_be_aligned_do_no_harm(samples, tmp_path, texts):
    rows = [("clip", f"w{n}", text) for n, text in enumerate(texts)]
    assert (
        fuse(rows, audio=folder_with(tmp_path, samples.tobytes()), model="sphinx")["clip"].text
        == texts[0]
    )


def test_a_silent_file_or_a_missing_one_leaves_the_choice_to_the_text(tmp_path):
    answers = [*ANSWERS, Answer("unrecorded", "a", "hello there")]
    heard = fuse(answers, audio=folder_with(tmp_path, bytes(64_000)), model="sphinx")
    assert [one.words for one in heard.values()] == [one.words for one in fuse(answers).values()]


def test_a_folder_with_none_of_the_clips_is_refused(tmp_path):
    with pytest.raises(InputError, match="no file is named after a clip, such as 'clip'"):
        fuse(ANSWERS, audio=tmp_path)


def test_stored_evidence_serves_only_the_answers_that_it_was_measured_for(samples):
    evidence = measure_evidence(ANSWERS, samples, load_model())
    stored = Evidence.from_json(json.loads(json.dumps(evidence.to_json())))
    assert fuse_clips(ANSWERS, evidence={"clip": stored})["clip"].text == SAID
    later = [*ANSWERS, Answer("clip", "c", "something else")]
    assert fuse_clips(later, evidence={"clip": stored}) == fuse_clips(later)


def test_the_sound_lowers_the_error_rate_of_real_answers(real_data):
    """The sound ranker was trained on these clips: this guards its wiring, and measures nothing."""
    folder = real_data / "librispeech"
    with (folder / "gold.tsv").open(encoding="utf-8") as file:
        gold = {row["clip"]: row["text"] for row in csv.DictReader(file, dialect="excel-tab")}
    gold = dict(list(gold.items())[::25])
    answers = [one for one in read_answers(folder / "crowd-3.tsv") if one.clip in gold]
    pipelines = (
        Pipeline(answers, Settings(), audio=audio, drafts={}) for audio in (None, folder / "audio")
    )
    read, heard = (
        score(gold, {one.clip: one.text for one in pipeline.summaries()}).wer
        for pipeline in pipelines
    )
    assert heard < read
