"""Results and files that are computed once, and found again by what went into them."""

import hashlib
import json
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.jobs.models import CachedResult

Item = TypeVar("Item")

ROWS_PER_QUERY = 500


def in_groups(items: Sequence[Item], size: int = ROWS_PER_QUERY) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def content_key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def cached_results(project: Project, keys: Iterable[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for group in in_groups(list(keys)):
        found.update(project.cached_results.filter(key__in=group).values_list("key", "value"))
    return found


def cache_results(project: Project, values: dict[str, Any]) -> None:
    rows = [CachedResult(project=project, key=key, value=value) for key, value in values.items()]
    CachedResult.objects.bulk_create(rows, ignore_conflicts=True)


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
