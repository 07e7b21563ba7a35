"""ZIPs, workbooks and clip names as Windows, macOS and Excel write them."""

import io
import re
import struct
import subprocess
import unicodedata
import zipfile
import zlib

import pytest

from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.audio_folder import AudioArchive, as_folder, audio_by_clip
from crowdscribe.formats.clip_names import same_clips
from crowdscribe.formats.writers.annotations.nist import ctm_lines
from crowdscribe.formats.writers.passage import Passage, TimedWord
from tests.formats.test_workbooks_and_json import ANSWERS, WORKBOOK


def zip_with_raw_names(members, extra=b""):
    """zipfile writes only ASCII without its UTF-8 flag, so the names are put in afterwards."""
    stand_ins = {name: chr(ord("q") + at) * len(name) for at, name in enumerate(members)}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for name, content in members.items():
            member = zipfile.ZipInfo(stand_ins[name])
            member.extra = extra
            packed.writestr(member, content)
    content = file.getvalue()
    for name, stand_in in stand_ins.items():
        content = content.replace(stand_in.encode(), name)
    return content


def contents(content, clips):
    audio = AudioArchive(io.BytesIO(content), "audio.zip")
    return {c: audio.source(path).getvalue().decode() for c, path in audio.match(clips).items()}


@pytest.mark.parametrize(
    ("encoding", "clips"),
    [
        ("cp850", ["Álvaro", "niño", "Ørsted", "plain"]),
        ("cp437", ["niño", "Émile"]),
        ("cp852", ["Łódź", "Dvořák"]),
        ("cp866", ["привет", "Запись 2"]),
        ("cp932", ["発表", "ソース"]),
        ("cp936", ["录音", "会议"]),
        ("cp1252", ["Álvaro", "niño"]),
    ],
)
def test_a_zip_from_windows_matches_its_clips(encoding, clips, tmp_path):
    content = zip_with_raw_names({f"set/{clip}.wav".encode(encoding): clip for clip in clips})
    assert contents(content, [*clips, "absent"]) == {clip: clip for clip in clips}
    (tmp_path / "audio.zip").write_bytes(content)
    with as_folder(tmp_path / "audio.zip") as folder:
        found = audio_by_clip(folder, clips)
        assert [found[clip].read_text(encoding="utf-8") for clip in clips] == clips


def test_a_zip_from_macos_matches_its_clips():
    clips = ["Álvaro", "álvaro", "한국어"]
    members = {unicodedata.normalize("NFD", f"{clip}.wav").encode(): clip for clip in clips}
    assert contents(zip_with_raw_names(members), clips) == {clip: clip for clip in clips}


def test_a_name_that_the_code_page_lacks_is_read_from_its_own_field():
    name = "Álvaro.wav".encode()
    extra = struct.pack("<HHBL", 0x7075, 5 + len(name), 1, zlib.crc32(b"q" * 10)) + name
    assert contents(zip_with_raw_names({b"q" * 10: "a"}, extra), ["Álvaro"]) == {"Álvaro": "a"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_sounds_under_one_name_in_a_zip_are_refused():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        packed.writestr("001.wav", "one")
        packed.writestr("001.wav", "another")
    with pytest.raises(InputError, match=r"two different files called '001\.wav'"):
        AudioArchive(file, "audio.zip")


@pytest.mark.parametrize(
    ("name", "known", "same"),
    [
        ("talk 1", "https://host/talk+1.mp3", True),
        ("talk 1.mp3", "https://host/talk%201.mp3", True),
        ("https://host/talk+1.mp3", "talk 1.mp3", True),
        ("talk 1.wav", "talk 1.mp3", False),
        ("https://host/a/1.mp3", "https://host/b/1.mp3", False),
    ],
)
def test_a_file_name_and_its_url_are_one_clip(name, known, same):
    assert same_clips([name], [known]) == ({name: known} if same else {})


def test_a_strict_open_xml_workbook_is_read(tmp_path):
    usual = rb"http://schemas\.openxmlformats\.org/(spreadsheetml|officeDocument|drawingml)/2006/"
    with (
        zipfile.ZipFile(io.BytesIO(WORKBOOK)) as old,
        zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as new,
    ):
        for part in old.namelist():
            xml = re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", old.read(part))
            new.writestr(part, xml.replace(b"<workbook ", b'<workbook conformance="strict" '))
    assert read_answers(tmp_path / "strict.xlsx") == ANSWERS


def test_ctm_is_sorted_by_the_names_that_it_writes(program, tmp_path):
    words = [TimedWord("hello", 0.1, 0.5)]
    sources = ["Talk", "talk 2", "talk-1", "talk.3", "Álvaro"]
    passages = [Passage(name, name, 0, 1, None, "en", "", "", words=words) for name in sources]
    written = ["Talk", "talk-1", "talk.3", "talk_2", "Álvaro"]
    lines = list(ctm_lines(passages))
    assert [line.split()[0] for line in lines] == written
    (tmp_path / "said.ctm").write_text("".join(lines), encoding="utf-8")
    reference = "".join(f"{name} 1 one 0 1 hello\n" for name in written)
    (tmp_path / "gold.stm").write_text(reference, encoding="utf-8")
    files = ["-r", "gold.stm", "stm", "-h", "said.ctm", "ctm"]
    command = [program("sctk"), "sclite", *files, "-o", "rsum", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert re.search(rb"Sum *\| *5 +5 *\| *5 +0 +0 +0 ", report)
