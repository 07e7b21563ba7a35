"""A file that appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it. On Linux the draft has no name, so even a kill leaves none."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    unnamed = _unnamed_in(path.parent)
    try:
        descriptor = unnamed or os.open(partial, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed:
                # With a descriptor, Python calls linkat, which can follow the link in /proc.
                os.link(f"/proc/self/fd/{unnamed}", partial, src_dir_fd=unnamed)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _unnamed_in(folder: Path) -> int | None:
    if not (hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").exists()):
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
    except OSError:  # Not every file system has such files.
        return None
