from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from crowdscribe.apps.jobs import lifecycle
from crowdscribe.apps.jobs.models import CachedResult, Job


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """For rows that the pipeline keeps in step with others: an edit by hand would break that."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["pk", "kind", "project", "status", "crashes", "finished_at", "error"]
    list_filter = ["status", "queue", "kind"]
    actions = ["retry"]

    @admin.action(description="Retry the selected jobs", permissions=["delete"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            lifecycle.retry(job)


admin.site.register(CachedResult, ReadOnlyAdmin, list_display=["key", "project"])
