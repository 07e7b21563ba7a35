"""Results and files that are computed once, and found again by what went into them."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from crowdscribe.accounts.models import Project
from crowdscribe.jobs.models import CachedResult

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


def cached_file(name: str, make: Callable[[], bytes]) -> bytes:
    if default_storage.exists(name):
        return read_file(name)
    content = make()
    write_file(name, content)
    return content
