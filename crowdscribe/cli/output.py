"""What `-o PATH` means: a file, a folder, a ZIP, or standard output."""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from crowdscribe.errors import InputError
from crowdscribe.formats.writers.files import write_files
from crowdscribe.formats.writers.passage import ExportFile


def is_folder(output: Path, is_one_file: bool) -> bool:
    return str(output) != "-" and (output.is_dir() or not (is_one_file or _is_zip(output)))


def write_output(files: Iterable[ExportFile], output: Path, *, is_one_file: bool) -> None:
    """A path that cannot be written to is refused before any file is made."""
    if str(output) == "-":
        write_files(files, sys.stdout.buffer, zipped=not is_one_file)
    elif not is_folder(output, is_one_file):
        with _whole_or_not_at_all(output) as file:
            write_files(files, file, zipped=_is_zip(output))
    elif output.exists() and not output.is_dir():
        raise InputError(f"{output}: is a file, and this export needs a folder or a .zip")
    else:
        output.mkdir(parents=True, exist_ok=True)
        for name, chunks in files:
            with _whole_or_not_at_all(output / name) as file:
                file.writelines(chunks)


def _is_zip(output: Path) -> bool:
    return output.suffix.lower() == ".zip"


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():  # a device or a pipe, which must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch) / "draft"
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
