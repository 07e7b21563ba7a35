"""Files in the site's storage, which is a folder or a bucket."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def read_file(name: str) -> bytes:
    with default_storage.open(name) as file:
        content: bytes = file.read()
    return content


def write_file(name: str, content: bytes) -> str:
    return default_storage.save(name, ContentFile(content))


def files_under(folder: str) -> Iterator[str]:
    """The name of every stored file in a folder, however deep. "" is the whole storage."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (posixpath.join(folder, file) for file in files)
    for inner in folders:
        yield from files_under(posixpath.join(folder, inner))


def cached_file(name: str, make: Callable[[], bytes]) -> bytes:
    with suppress(FileNotFoundError):
        return read_file(name)
    content = make()
    write_file(name, content)
    return content
