"""Opens a stranger's ZIP within limits."""

import io
import shutil
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from crowdscribe.errors import InputError
from crowdscribe.formats.tables.grid import shown

MAX_FILES = 200_000
MAX_EXPANSION = 100
_ALWAYS_ALLOWED_BYTES = 50_000_000
_MAX_LISTING_BYTES = 200 * MAX_FILES
# Python unpacks the other methods with no bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
)


class Archive:
    """A ZIP whose listing is within the limits. No member can unpack to more than it declares."""

    def __init__(self, file: IO[bytes], name: str, max_unpacked_bytes: int) -> None:
        self.name = name
        packed = file.seek(0, io.SEEK_END)
        with self._refusing_damage():
            self._zip = zipfile.ZipFile(_SmallReads(file, packed, name))
        self.members = [info for info in self._zip.infolist() if not info.filename.endswith("/")]
        unpacked = sum(member.file_size for member in self.members)
        if len(self.members) > MAX_FILES:
            raise _too_many_files(name)
        if unpacked > max_unpacked_bytes:
            limit = f"{max_unpacked_bytes // 10**6:,} MB"
            raise InputError(f"{name}: unpacks to more than the limit of {limit}")
        if unpacked > max(MAX_EXPANSION * packed, _ALWAYS_ALLOWED_BYTES):
            raise InputError(f"{name}: unpacks to over {MAX_EXPANSION} times its size, the limit")
        if any(member.flag_bits & 1 for member in self.members):
            raise InputError(f"{name}: is locked with a password; save it without one")
        if odd := [member for member in self.members if member.compress_type not in _METHODS]:
            cause = "is packed by an unusual method; zip it with Deflate"
            raise InputError(f"{name}: {shown(odd[0].filename)} {cause}")

    def copy(self, member: zipfile.ZipInfo, target: IO[bytes]) -> None:
        with self._refusing_damage(), self._zip.open(member) as source:
            shutil.copyfileobj(source, target)

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except _DAMAGE:
            raise InputError(f"{self.name}: is damaged, cut short or not a ZIP") from None


class _SmallReads:
    """zipfile reads a listing whole, and this refuses a huge one before it does."""

    def __init__(self, file: IO[bytes], size: int, name: str) -> None:
        self._file, self._size, self._name = file, size, name

    def read(self, size: int = -1, /) -> bytes:
        if size > _MAX_LISTING_BYTES:
            raise _too_many_files(self._name)
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        position = offset + (0, self.tell(), self._size)[whence]
        self._file.seek(min(max(position, 0), self._size))
        return self.tell()

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True


def _too_many_files(name: str) -> InputError:
    return InputError(f"{name}: holds more than the limit of {MAX_FILES:,} files")
