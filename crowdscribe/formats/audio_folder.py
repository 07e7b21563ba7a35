"""Finds each clip's audio in a folder, by name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import unquote

from crowdscribe.errors import InputError
from crowdscribe.formats.table import shown

# Corpora and editors keep these beside a recording, under the same name.
_COMPANION = re.compile(r"(?i)\.(txt|[ct]sv|jsonl?|xml|lab|textgrid|eaf|srt|vtt|mfc|npy|pkf?|asd)$")
_AUDIO_EXTENSION = re.compile(r"(?i)\.(wav|flac|mp[34]|m4a|aac|og[ga]|opus|webm|sph|aiff?|wma)$")


def audio_by_clip(folder: Path, clips: Iterable[str]) -> dict[str, Path]:
    """The file of each clip that has one. Only files directly in the folder are ever returned.

    Exact names are matched first. The clips and files left over are then matched whatever their
    case, and by the last part of a clip that is a path or a URL.
    """
    try:
        files = {p for p in folder.iterdir() if p.is_file() and not _COMPANION.search(p.name)}
    except OSError as error:
        raise InputError(f"{folder}: cannot be read as a folder: {error.strerror}") from error
    wanted = list(dict.fromkeys(clips))
    found: dict[str, Path] = {}
    rules: list[tuple[Callable[[str], str], Callable[[Path], str]]] = [
        (str, lambda file: file.stem),
        (str, lambda file: file.name),
        (_folded, lambda file: _folded(file.stem)),
        (_loose_name, lambda file: _folded(file.stem)),
    ]
    for clip_key, file_key in rules:
        files_by_key = defaultdict(list)
        for file in files.difference(found.values()):
            files_by_key[file_key(file)].append(file)
        clip_of_file: dict[Path, str] = {}
        for clip in wanted:
            if clip in found or not (fitting := sorted(files_by_key[clip_key(clip)])):
                continue
            if len(fitting) > 1:
                names = " and ".join(shown(file.name) for file in fitting[:2])
                raise InputError(f"{folder}: {names} both fit clip {shown(clip)}; keep one of them")
            if (other := clip_of_file.setdefault(fitting[0], clip)) != clip:
                both = f"both clip {shown(other)} and clip {shown(clip)}"
                raise InputError(f"{folder}: {shown(fitting[0].name)} fits {both}")
            found[clip] = fitting[0]
    return {clip: found[clip] for clip in wanted if clip in found}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _loose_name(clip: str) -> str:
    path = unquote(clip.partition("?")[0]) if "://" in clip else clip
    return _folded(_AUDIO_EXTENSION.sub("", re.split(r"[/\\]", path)[-1]))
