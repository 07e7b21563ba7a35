from django.contrib import admin

from crowdscribe.hits.models import Assignment, Batch, Hit, Transcriber
from crowdscribe.jobs.admin import ReadOnlyAdmin

admin.site.register(
    Transcriber,
    list_display=["name", "project", "native_language", "experienced"],
    search_fields=["name"],
    readonly_fields=["project", "user", "name"],
)
admin.site.register(Batch, ReadOnlyAdmin, list_display=["name", "project", "reward", "created_at"])
admin.site.register(Hit, ReadOnlyAdmin, list_display=["clip", "batch", "wanted", "answered"])
admin.site.register(
    Assignment,
    ReadOnlyAdmin,
    list_display=["clip", "transcriber", "status", "text"],
    list_filter=["status"],
    search_fields=["text", "clip__name", "transcriber__name"],
)
