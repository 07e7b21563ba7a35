"""Local files that behave like objects in a bucket: whole or absent, and replaced by name."""

import os
import tempfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class AtomicFileStorage(FileSystemStorage):
    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: "File[bytes]") -> str:
        # Files are named by their content, so half a file left by a crash would pass for a whole.
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            draft = Path(scratch) / "draft"
            with draft.open("wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file.fileno())  # A row that names the file is about to be committed.
            draft.replace(path)
        return name
