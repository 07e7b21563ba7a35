"""Results that are computed once, and found again by what went into them."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.jobs.models import CachedResult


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
