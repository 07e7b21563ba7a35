import io
import itertools
import json

import numpy as np
import pytest
from click.testing import CliRunner

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.segmentation import segment, segments_at
from crowdscribe.cli.main import crowdscribe
from crowdscribe.engines.speakers import diarisation
from crowdscribe.engines.speakers.diarisation import speaker_clips
from crowdscribe.engines.speakers.resegmentation import best_path
from testkit import conversations
from testkit.conditions import telephone_band
from testkit.conversations import on_own_channels, time_right, wav, with_bleed
from testkit.site import RECORDING


@pytest.fixture(scope="module")
def talk(real_data):
    clips = conversations.clips_by_reader(real_data / "librispeech")
    readers = {reader: clips[reader] for reader in ("1320", "3575", "5105")}
    return conversations.conversation(readers, 45, np.random.default_rng(0))


def run(*arguments):
    return CliRunner().invoke(crowdscribe, list(map(str, arguments)), catch_exceptions=False)


def test_a_call_with_no_pauses_is_counted_and_cut_where_the_speaker_changes(talk, tmp_path):
    sound, turns = talk
    (path := tmp_path / "call.wav").write_bytes(wav(telephone_band(sound)))
    header, *lines = run("segment", path, "--speakers", "auto").stdout.splitlines()
    rows = [(float(a), float(b), who) for a, b, who in (line.split("\t") for line in lines)]
    assert header == "start\tend\tspeaker"
    assert list(dict.fromkeys(row[2] for row in rows)) == ["Speaker 1", "Speaker 2", "Speaker 3"]
    assert np.divide(*time_right(turns, rows)) > 0.92
    assert all(a[0] < a[1] <= b[0] for a, b in itertools.pairwise(rows))


def test_the_voices_of_a_long_recording_are_learned_from_a_part(talk, monkeypatch):
    monkeypatch.setattr(diarisation, "_PIECES", 4)
    sound, turns = talk
    assert len(sound) > 43 * 16000
    assert np.divide(*time_right(turns, speaker_clips(np.array_split(sound, 9), 3))) > 0.9


def test_one_voice_is_cut_just_as_at_its_pauses():
    clips = speaker_clips([read_samples(RECORDING)])
    assert clips == [(clip.start, clip.end, 0) for clip in segment(RECORDING)]


@pytest.mark.parametrize("seconds", [0, 0.01, 1, 3.5, 6])
@pytest.mark.parametrize("count", [None, 20])
def test_very_little_speech_is_kept_whatever_the_count(talk, seconds, count):
    clips = speaker_clips([talk[0][: int(seconds * 16000)]], count)
    assert sum(end - start for start, end, _ in clips) >= 0.8 * int(seconds)
    assert all(0 <= start < end <= seconds for start, end, _ in clips)


@pytest.mark.parametrize("count", ["0", "21", "two", "²"])
def test_a_bad_count_is_refused(count):
    assert "from 1 to 20, or auto" in run("segment", RECORDING, "--speakers", count).stderr


def test_two_recordings_transcribed_together_share_no_speaker(tmp_path):
    for name in ("ana", "bo"):
        (tmp_path / f"{name}.wav").write_bytes(wav(read_samples(RECORDING)[:64000]))
    files, out = sorted(tmp_path.iterdir()), tmp_path / "out"
    run("transcribe", *files, "--quick", "--speakers", 1, "--format", "json", "-o", out)
    for name, own, other in (("ana", 1, 2), ("bo", 2, 1)):
        written = json.dumps(json.loads((out / f"{name}.json").read_text()))
        assert f'"speaker": "Speaker {own}"' in written and f"Speaker {other}" not in written


def test_the_best_path_is_the_best_of_all():
    random = np.random.default_rng(0)
    for _ in range(20):
        fits, pauses = random.normal(0, 6, (6, 3)), random.random(6) < 0.5

        def score(path, fits=fits, pauses=pauses):
            changes = np.where(pauses, 3.2, 8)[1:][np.diff(path) != 0]
            return fits[range(6), path].sum() - changes.sum()

        assert tuple(best_path(fits, pauses)) == max(
            itertools.product(range(3), repeat=6), key=score
        )


def test_stretches_are_cut_exactly_from_blocks_of_any_size():
    sound, times = np.arange(32000, dtype=np.int16), [(0, 0.1), (0.1, 0.9), (1.5, 2)]
    for blocks in (1, 3, 500):
        cut = [list(one.samples) for one in segments_at(np.array_split(sound, blocks), times)]
        assert cut == [list(range(1600)), list(range(1600, 14400)), list(range(24000, 32000))]


def covered(file, channel, start, end):
    clips = list(segment(io.BytesIO(file), channel=channel))
    return [
        sum(max(min(clip.end, b) - max(clip.start, a), 0) for clip in clips) / (b - a)
        for a, b in zip(start, end, strict=True)
    ]


@pytest.mark.parametrize("decibels", [-12, -20, -90])
def test_a_turn_is_cut_on_its_own_channel_alone(talk, decibels):
    sound, turns = talk[0], talk[1][:5]
    channels = on_own_channels(sound[: round(turns[-1][1] * 16000)], turns)
    file = wav(*with_bleed(channels, decibels, np.random.default_rng(0)))
    starts, ends, speakers = zip(*turns, strict=True)
    for channel, owner in enumerate(dict.fromkeys(speakers)):
        shares = covered(file, channel, np.add(starts, 0.5), np.subtract(ends, 0.5))
        assert shares == pytest.approx([int(who == owner) for who in speakers], abs=0.1)


def test_true_overlap_goes_to_both_even_where_one_is_softer(talk):
    first, second = (talk[0][round(start * 16000) :][:32000] for start, _, _ in talk[1][:2])
    gap = np.zeros(32000)
    channels = np.array(
        [np.r_[first, gap, gap, gap, first], np.r_[gap, gap, second, gap, second / 2]]
    )
    file = wav(*with_bleed(channels, -20, np.random.default_rng(0)))
    assert covered(file, 0, [0, 4, 8], [2, 6, 10]) == pytest.approx([1, 0, 1], abs=0.15)
    assert covered(file, 1, [0, 4, 8], [2, 6, 10]) == pytest.approx([0, 1, 1], abs=0.15)


def test_two_copies_of_one_channel_are_cut_once():
    file = wav(*[read_samples(RECORDING)] * 2)
    assert [len(list(segment(io.BytesIO(file), channel=channel))) for channel in (0, 1)] == [3, 0]
