"""The folder that holds an installation's database, files and secret key."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def prepare(folder: Path) -> Path:
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # A folder that is full or read-only can still be backed up.
        (folder / "files").mkdir(exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    """This installation's key, made on first use."""
    path = folder / "secret-key"
    if not path.exists():
        # Linking a finished file means that processes starting together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()
