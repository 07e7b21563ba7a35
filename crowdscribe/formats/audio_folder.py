"""Finds each clip's audio in a folder or a ZIP, by name."""

import os
import re
import struct
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from crowdscribe.errors import InputError
from crowdscribe.formats.archive import Archive
from crowdscribe.formats.clip_names import path_parts
from crowdscribe.formats.tables.cells import composed
from crowdscribe.formats.tables.grid import shown

MAX_UNPACKED_BYTES = 20 * 10**9
MAX_FILE_BYTES = 250 * 10**6

# Corpora and editors keep these beside a recording, under the same name.
_COMPANION = re.compile(r"(?i)\.(txt|[ct]sv|jsonl?|xml|lab|textgrid|eaf|srt|vtt|mfc|npy|pkf?|asd)$")

# Windows zips names in its language's code page without saying which. They then read as 437.
_CODE_PAGES = [850, 852, 857, 866, 737, 775, 862, 720, 874, 932, 936, 949, 950, 1258, 1252, 1251]

Key = tuple[str, ...]


def audio_by_clip(folder: Path, clips: Iterable[str]) -> dict[str, Path]:
    """The file of each clip that has one. Only files in the folder or below it are returned."""
    return {clip: folder / path for clip, path in AudioFolder(folder).match(clips).items()}


def other_files(folder: Path, taken: Iterable[Path]) -> dict[str, Path]:
    """What else may be audio, by its path in the folder without the extension."""
    top = (PurePosixPath(path.name) for path in folder.iterdir() if path.is_file())
    files = {folder / path for path in [*top, *_below(folder)] if _may_be_audio(path)} - {*taken}
    return {composed(str(path.relative_to(folder).with_suffix(""))): path for path in sorted(files)}


class AudioFolder:
    """A folder of clips. Its own files come before those in the folders below it."""

    def __init__(self, folder: Path) -> None:
        self.name, self._folder = str(folder), folder

    def match(self, clips: Iterable[str]) -> dict[str, PurePosixPath]:
        clips = list(dict.fromkeys(clips))
        try:
            top = [PurePosixPath(path.name) for path in self._folder.iterdir() if path.is_file()]
        except OSError as error:
            cause = f"cannot be read as a folder: {error.strerror}"
            raise InputError(f"{self.name}: {cause}") from error
        found = _match(top, clips, self.name)
        if left := [clip for clip in clips if clip not in found]:
            found |= _match(_below(self._folder), left, self.name)
        return {clip: found[clip] for clip in clips if clip in found}

    def source(self, path: PurePosixPath) -> Path:
        return self._folder / path


def _below(folder: Path) -> Iterator[PurePosixPath]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if (inner := PurePosixPath(Path(parent).relative_to(folder))).parts:
            yield from (inner / name for name in files)


class AudioArchive:
    """A ZIP of clips, in any folders."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        self._archive = Archive(file, name, MAX_UNPACKED_BYTES)
        self._members: dict[PurePosixPath, zipfile.ZipInfo] = {}
        for member in self._archive.members:
            if not _may_be_audio(path := _member_path(member)):
                continue
            if self._members.setdefault(path, member).CRC != member.CRC:
                raise InputError(f"{name}: holds two different files called {shown(str(path))}")
            if member.file_size > MAX_FILE_BYTES:
                limit = f"{MAX_FILE_BYTES // 10**6} MB for one clip"
                raise InputError(f"{name}: {shown(str(path))} is over the limit of {limit}")

    def match(self, clips: Iterable[str]) -> dict[str, PurePosixPath]:
        return _match(self._members, list(dict.fromkeys(clips)), self.name)

    def source(self, path: PurePosixPath) -> BytesIO:
        content = BytesIO()
        self._archive.copy(self._members[path], content)
        return content

    def unpack(self, folder: Path) -> None:
        for path, member in self._members.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("wb") as file:
                self._archive.copy(member, file)


AudioFiles = AudioFolder | AudioArchive


@contextmanager
def as_folder(path: Path) -> Iterator[Path]:
    """A folder as it is, or a ZIP unpacked for the time being."""
    if path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch, path.open("rb") as file:
        folder = Path(scratch) / path.name
        folder.mkdir()
        AudioArchive(file, str(path)).unpack(folder)
        yield folder


def _member_path(member: zipfile.ZipInfo) -> PurePosixPath:
    """Always inside the archive, whatever the member claims."""
    name, separator = member.filename, r"[/\\]"
    if not member.flag_bits & 0x800:
        try:  # macOS writes UTF-8 without saying so.
            name = (_unicode_name(member.extra) or name.encode("cp437")).decode()
        except UnicodeError:  # In East Asia's code pages, \ may be a character's second byte.
            separator = r"/|(?<![^ -~])\\"
    return PurePosixPath(*(part for part in re.split(separator, name) if part not in ("", "..")))


def _unicode_name(extra: bytes) -> bytes:
    """Info-ZIP's Unicode Path field, which zipfile reads only from Python 3.12."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == 0x7075:
            return extra[9 : 4 + size].partition(b"\0")[0]
        extra = extra[4 + size :]
    return b""


def _may_be_audio(path: PurePosixPath) -> bool:
    # macOS gives each file a twin that starts with "._".
    return bool(path.name) and not path.name.startswith("._") and not _COMPANION.search(path.name)


def _match(
    paths: Iterable[PurePosixPath], clips: list[str], place: str
) -> dict[str, PurePosixPath]:
    """Names that fit no clip are read again, in the code page in which most of them do."""
    files = set(filter(_may_be_audio, paths))
    found = _by_name(files, clips, place)
    left = [clip for clip in clips if clip not in found]
    if left and (odd := [file for file in files - {*found.values()} if not str(file).isascii()]):
        readings = (_reread(odd, page) for page in _CODE_PAGES)
        fits = [(_by_name(set(read), left, place), read) for read in readings]
        best, read = max(fits, key=lambda fit: len(fit[0]))
        found |= {clip: read[file] for clip, file in best.items()}
    return found


def _reread(files: Iterable[PurePosixPath], page: int) -> dict[PurePosixPath, PurePosixPath]:
    """Each file, under the name that it has in this code page."""
    by_name = {}
    for file in files:
        with suppress(UnicodeError):
            name = str(file).encode("cp437", "surrogateescape").decode(f"cp{page}")
            by_name[PurePosixPath(name.replace("\\", "/"))] = file
    return by_name


def _by_name(paths: set[PurePosixPath], clips: list[str], place: str) -> dict[str, PurePosixPath]:
    """Exact names first. What is left is matched in any case, and by the end of a path or URL."""
    files = set(paths)
    found: dict[str, PurePosixPath] = {}
    for clip_key, file_key in _rules():
        if not files or len(found) == len(clips):
            break
        files_by_key = defaultdict(list)
        for file in files:
            files_by_key[file_key(file)].append(file)
        clip_of_file: dict[PurePosixPath, str] = {}
        for clip in clips:
            if clip in found or not (fitting := files_by_key.get(clip_key(clip))):
                continue
            if len(fitting) > 1:
                names = " and ".join(shown(str(file)) for file in sorted(fitting)[:2])
                raise InputError(f"{place}: {names} both fit clip {shown(clip)}; keep one of them")
            if (other := clip_of_file.setdefault(fitting[0], clip)) != clip:
                both = f"both clip {shown(other)} and clip {shown(clip)}"
                raise InputError(f"{place}: {shown(str(fitting[0]))} fits {both}")
            found[clip] = fitting[0]
        files -= clip_of_file.keys()
    return found


def _rules() -> list[tuple[Callable[[str], Key], Callable[[PurePosixPath], Key]]]:
    return [
        (lambda clip: (clip,), lambda file: (file.stem,)),
        (lambda clip: (clip,), lambda file: (file.name,)),
        (lambda clip: (composed(clip),), lambda file: (composed(file.stem),)),  # macOS decomposes.
        (lambda clip: _folded([clip]), lambda file: _folded([file.stem])),
        # Corpora often number their files afresh in each folder.
        (
            lambda clip: _folded(["", *path_parts(clip)][-2:]),
            lambda file: _folded([file.parent.name or "/", file.stem]),
        ),
        (
            lambda clip: _folded(path_parts(clip, plus_is_space=False)[-1:]),
            lambda file: _folded([file.stem]),
        ),
        (lambda clip: _folded(path_parts(clip)[-1:]), lambda file: _folded([file.stem])),
    ]


def _folded(names: Iterable[str]) -> Key:
    return tuple(composed(name).casefold() for name in names)
