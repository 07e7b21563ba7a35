import pytest

from crowdscribe.errors import InputError
from crowdscribe.formats.audio_folder import audio_by_clip


def matched(folder, files, clips):
    for name in files:
        (folder / name).touch()
    return {clip: path.name for clip, path in audio_by_clip(folder, clips).items()}


@pytest.mark.parametrize(
    ("clip", "file"),
    [
        ("talk.part.2", "talk.part.2.flac"),
        ("talk", "talk.unusual"),
        ("talk.wav", "talk.wav"),
        ("talk.wav", "talk.opus"),
        ("talk", "TALK.WAV"),
        ("canci\u00f3n", "cancio\u0301n.wav"),
        ("take [1]*", "take [1]*.wav"),
        ("https://example.org/set/my%20talk.mp3?key=1", "my talk.mp3"),
    ],
)
def test_a_clip_finds_its_file(tmp_path, clip, file):
    assert matched(tmp_path, [file, "talk.txt", "talk.part.wav"], [clip]) == {clip: file}


def test_a_clip_never_takes_another_clips_file(tmp_path):
    assert matched(tmp_path, ["a.wav"], ["A", "a.1", "a"]) == {"a": "a.wav"}


def test_a_clip_name_cannot_lead_out_of_the_folder(tmp_path):
    (tmp_path / "outside.wav").touch()
    (tmp_path / "audio").mkdir()
    assert audio_by_clip(tmp_path / "audio", ["../outside", str(tmp_path / "outside.wav")]) == {}


def test_two_files_for_one_clip_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"'a\.mp3' and 'a\.wav' both fit clip 'a'"):
        matched(tmp_path, ["a.wav", "a.mp3"], ["a"])


def test_one_file_for_two_clips_is_refused(tmp_path):
    with pytest.raises(InputError, match="fits both clip 'one/a' and clip 'two/a'"):
        matched(tmp_path, ["a.wav"], ["one/a", "two/a"])


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="absent: cannot be read as a folder"):
        audio_by_clip(tmp_path / "absent", ["a"])
