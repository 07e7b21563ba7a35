"""A cache key for what is parsed from a file, which changes when the file does."""

from dataclasses import dataclass
from pathlib import Path

from crowdscribe.errors import InputError


@dataclass(frozen=True, slots=True)
class FileVersion:
    path: Path
    inode: int
    size: int
    changed_ns: int


def version_of(path: Path, max_bytes: int) -> FileVersion:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    status = path.stat()
    if status.st_size > max_bytes:
        raise InputError(f"{path}: is over the limit of {max_bytes // 10**6} MB")
    return FileVersion(path, status.st_ino, status.st_size, status.st_ctime_ns)
