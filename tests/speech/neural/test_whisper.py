"""Whisper tiny on speech, and through it all that the two families share."""

import subprocess

import jiwer
import numpy as np
import pytest

from crowdscribe.audio.files import flac_bytes, read_samples
from crowdscribe.audio.voice_activity import Detector
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.interface import Variant
from crowdscribe.engines.registry import drafting_model
from crowdscribe.engines.streams import recognise_recording, recognise_recordings
from crowdscribe.text.normalise import spoken_form, spoken_words
from crowdscribe.text.words import join_words
from tests.speech.conftest import RECORDING
from tests.speech.neural.conftest import TINY
from tests.speech.test_commands import rows_of


@pytest.fixture(scope="module")
def stock():
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    model = WhisperForConditionalGeneration.from_pretrained(TINY)
    processor = WhisperProcessor.from_pretrained(TINY)

    def transcribe(clip, language):
        features = processor(clip / 32_768, sampling_rate=16_000, return_tensors="pt")
        tokens = model.generate(**features, language=language, task="transcribe")
        return processor.decode(tokens[0], skip_special_tokens=True).strip()

    return transcribe


def test_it_writes_what_transformers_does(whisper, stock, real_data):
    paths = sorted((real_data / "librispeech" / "audio").iterdir())[::310]
    clips = [read_samples(path) for path in paths]
    ours = [whisper.recogniser().recognise(clip).text for clip in clips]
    # With case and punctuation. Eight bits may tip a close choice.
    assert jiwer.wer([stock(clip, "en") for clip in clips], ours) < 0.06


def test_it_is_held_to_the_language(whisper, stock, real_data):
    (path,) = (real_data / "spanish" / "audio").glob("agent-incorrect.*")
    clip = read_samples(path)
    spanish, mixed, english = (
        drafting_model(TINY, language).recogniser().recognise(clip)
        for language in ("Spanish", "mixed", "en")
    )
    assert (spanish.language, mixed.text) == ("es", spanish.text)
    # The small model is unsure of this clip, so its spelling differs from one CPU to another.
    said = "clave incorrecta por favor ingrese su número de agente seguido por la tecla de número"
    ours, theirs = (spoken_form(text, "es") for text in (spanish.text, stock(clip, "es")))
    assert jiwer.cer(said, ours) < jiwer.cer(said, theirs) + 0.05
    assert "por favor" in spanish.text.lower()
    assert "por favor" not in english.text.lower()


def test_its_times_are_near_those_of_sphinxs_alignment(whisper, english, speech, sentences):
    said = [word for sentence in sentences for word in sentence.words]
    expected = np.array([word[1:3] for word in english.aligner(speech).align(said).words])
    heard = whisper.recogniser().recognise(speech)
    assert spoken_words(heard.text) == said
    aligned = whisper.aligner(speech).align(said).words
    for times in ([word[:2] for word in heard.words], [word[1:3] for word in aligned]):
        errors = np.abs(times - expected)
        assert np.median(errors) < 0.12
        assert np.percentile(errors, 90) < 0.3


def test_the_sound_favours_what_was_said(whisper, sentences):
    words, aligner = sentences[1].words, whisper.aligner(sentences[1].sound)
    wrong = [Variant(2, 3, ("french",)), Variant(3, 4, ()), Variant(1, 1, ("never",))]
    assert max(aligner.variant_gains(words, wrong)) < -2
    assert aligner.align(["word"] * 500) is None
    assert aligner.align(["<|endoftext|>", "😀"]).log_likelihood < -20


@pytest.mark.parametrize(
    "effects",
    [
        "trim 0 4",
        "synth 4 whitenoise vol 0.3",
        "synth 4 pinknoise vol 0.3 tremolo 4 90",
        "synth 4 sine 440",
        "synth 0.6 pluck C4 pluck E4 pluck G4 remix - vol 0.5 repeat 5 reverb",
    ],
)
def test_silence_noise_and_music_give_no_text(whisper, program, effects, tmp_path):
    path = tmp_path / "sound.wav"
    subprocess.run([program("sox"), "-R", "-V1", "-n", "-b16", path, *effects.split()], check=True)
    clip = read_samples(path, allow_silence=True)
    assert whisper.recogniser().recognise(clip) == ("en", [], 0)
    assert whisper.aligner(clip).align(["hello"]) is None


def test_a_voice_too_faint_to_read_is_not_taken_for_silence(whisper, speech, monkeypatch):
    monkeypatch.setattr(Detector, "judge", lambda *_: 0.05)
    draft = draft_of(whisper.recogniser().recognise(speech[:50_000]))
    assert (draft.words, draft.confidence) == ((), 0)


def test_scraps_of_sound_do_not_crash_it(whisper, speech):
    for length in (0, 1, 511, 2100, 4000):
        heard = whisper.recogniser().recognise(speech[20_000 : 20_000 + length])
        assert len(heard.words) <= 2
        assert all(0 <= word.start <= word.end <= 0.25 for word in heard.words)


def test_a_long_recording_has_no_loop_and_no_dropped_stretch(whisper, speech, sentence_times):
    turn = np.concatenate([speech, np.zeros(9 * 16_000, np.int16)])
    heard = recognise_recording(whisper.recogniser(), [turn, turn])
    said = " ".join(word for _, _, words in sentence_times for word in words)
    assert jiwer.wer(f"{said} {said}", spoken_form(heard.text, "en")) < 0.05
    assert heard.words[-1].end == pytest.approx(len(turn) / 16_000 + sentence_times[-1][1], abs=0.4)


def test_threads_may_share_a_recogniser(whisper, sentences):
    recogniser, sounds = whisper.recogniser(), [[one.sound] for one in sentences]
    alone = list(recognise_recordings(recogniser, sounds, 1))
    assert list(recognise_recordings(recogniser, sounds, 3)) == alone


@pytest.mark.parametrize(
    ("text", "among"),
    [
        ("我们今天用iPhone拍了3张照片，很漂亮。", ["我们", "iPhone", "3", "片，", "漂亮。"]),
        ("今日は鬱陶しい天気ですね。", ["今日は", "鬱"]),
        ("¿Dónde está? It's $4.50, well-known.", ["¿Dónde", "It's", "$4.50,", "well-known."]),
    ],
)
def test_tokens_group_into_whole_words_in_any_script(whisper, text, among):
    from crowdscribe.engines.neural.decoding import Choice, Step
    from crowdscribe.engines.neural.recogniser import network_of
    from crowdscribe.engines.neural.words import written_words

    vocabulary = network_of(whisper).vocabulary
    tokens = vocabulary.encode(text, spaced=text.isascii())
    steps = [Step(Choice(token, 1, 0, []), n, n + 1, 0, None) for n, token in enumerate(tokens)]
    words = [word.text for word in written_words(steps, vocabulary)]
    assert set(among) <= set(words)
    assert join_words(words) == text.replace("iPhone", " iPhone ").replace("3", " 3 ")


def test_transcribe_prints_its_rows_and_nothing_else(cli, sentence_times, tmp_path):
    (tmp_path / "quiet.flac").write_bytes(flac_bytes(np.zeros(16_000, np.int16)))
    result = cli("transcribe", RECORDING, tmp_path / "quiet.flac", "--model", TINY)
    assert (result.returncode, result.stderr) == (0, "")
    spoken, quiet = rows_of(result.stdout)
    assert list(spoken) == ["clip", "text", "readable", "confidence"]
    assert spoken["text"].split() == [word for _, _, words in sentence_times for word in words]
    assert "in the morning. We bought" in spoken["readable"]
    assert 0.8 < float(spoken["confidence"]) <= 1
    assert (quiet["clip"], quiet["text"]) == ("quiet", "")


def test_an_older_folder_with_no_tokenizer_json_reads_the_same(whisper, sentences, tmp_path):
    from huggingface_hub import hf_hub_download

    for name in ("vocab.json", "merges.txt", "added_tokens.json"):
        hf_hub_download(TINY, name, revision=whisper.revision)
    for path in whisper.folder.iterdir():
        if not path.name.startswith("tokenizer"):
            (tmp_path / path.name).symlink_to(path)
    expected = whisper.recogniser().recognise(sentences[0].sound)
    assert drafting_model(tmp_path, "en").recogniser().recognise(sentences[0].sound) == expected
