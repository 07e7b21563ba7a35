"""Clips that are named by a path or a URL. A URL is only ever a name: nothing fetches it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from urllib.parse import unquote, unquote_plus

_AUDIO_EXTENSION = re.compile(r"(?i)\.(wav|flac|mp[34]|m4a|aac|og[ga]|opus|webm|sph|aiff?|wma)$")


def without_signature(clip: str) -> str:
    """What follows the file's name in a URL is a passing key, which differs between batches."""
    if "?" in clip and "://" in clip and _AUDIO_EXTENSION.search(bare := clip.partition("?")[0]):
        return bare
    return clip


def path_parts(clip: str, *, plus_is_space: bool = True) -> list[str]:
    """Its folders, and then its file's name without the extension."""
    *folders, file = _path(clip, plus_is_space=plus_is_space)
    return [*folders, _AUDIO_EXTENSION.sub("", file)]


def _path(clip: str, *, plus_is_space: bool = True) -> list[str]:
    if "://" in clip:
        clip = (unquote_plus if plus_is_space else unquote)(clip.partition("?")[0])
    return re.split(r"[/\\]", unicodedata.normalize("NFC", clip))


def same_clips(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The known clip that each unknown name means, where one is the other's bare file name.

    `https://host/talk%201.mp3` is the same clip as `talk 1` or `talk 1.mp3`, unless a second URL
    ends alike.
    """
    given = set(names)
    strange = [name for name in given if name not in known]
    spare = [name for name in known if name not in given] if strange else []
    stems = {name: path_parts(name)[-1] for name in [*strange, *spare]} if spare else {}
    sharing = Counter(stems.values())
    spare_by_stem = {stems[name]: name for name in spare}
    return {
        name: other
        for name in strange
        if (other := spare_by_stem.get(stems.get(name, "")))
        and sharing[stems[name]] == 2
        and (_is_file_of(name, other) or _is_file_of(other, name))
    }


def _is_file_of(name: str, path: str) -> bool:
    return name in (path_parts(path)[-1], _path(path)[-1])
