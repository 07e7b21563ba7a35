import io
import zipfile

import pytest

from crowdscribe.errors import InputError
from crowdscribe.formats import archive
from crowdscribe.formats.audio_folder import AudioArchive, as_folder, audio_by_clip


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
        ("https://example.org/my+talk.mp3", "my talk.mp3"),
        ("https://example.org/a+b.mp3", "a+b.mp3"),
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


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return file


def test_a_zip_is_matched_in_any_of_its_folders_and_unpacks_nowhere_else(tmp_path):
    members = {
        "set/x/0.wav": "x",
        "set/y/0.wav": "y",
        "../../up.wav": "up",
        "__MACOSX/._up.wav": "",
    }
    (tmp_path / "audio.zip").write_bytes(zipped(members).getvalue())
    clips = {"http://host/x/0.mp3": "x", "http://host/y/0.mp3": "y", "up": "up"}
    with as_folder(tmp_path / "audio.zip") as folder:
        found = audio_by_clip(folder, clips)
        assert {clip: path.read_text() for clip, path in found.items()} == clips
        assert all(path.resolve().is_relative_to(folder.resolve()) for path in found.values())
    assert not folder.exists()


def test_a_zip_past_a_limit_is_refused_before_it_is_unpacked(monkeypatch):
    with pytest.raises(InputError, match="over 100 times its size"):
        AudioArchive(zipped({"a.wav": bytes(51_000_000)}), "audio.zip")
    with pytest.raises(InputError, match="unusual method"):
        AudioArchive(zipped({"a.wav": "a"}, zipfile.ZIP_BZIP2), "audio.zip")
    monkeypatch.setattr(archive, "_MAX_LISTING_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit of 200,000 files"):
        AudioArchive(zipped({f"{n}.wav": "" for n in range(30)}), "audio.zip")


def test_a_member_that_understates_its_size_is_refused():
    content = zipped({"a.wav": bytes(1_000_000)}).getvalue()
    lying = content.replace((1_000_000).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    audio = AudioArchive(io.BytesIO(lying), "audio.zip")
    with pytest.raises(InputError, match="is damaged"):
        audio.source(audio.match(["a"])["a"])
