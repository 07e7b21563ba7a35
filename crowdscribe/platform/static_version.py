"""Names the static files' content, so that browsers can keep them and still follow an upgrade."""

import hashlib
from pathlib import Path


def static_version(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:8]
