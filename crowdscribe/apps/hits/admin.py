from django.contrib import admin
from django.db.models import URLField

from crowdscribe.apps.hits.models import (
    Assignment,
    Batch,
    Hit,
    PublicLink,
    Report,
    Transcriber,
    Visit,
    Withdrawal,
    WorkSettings,
)
from crowdscribe.apps.jobs.admin import ReadOnlyAdmin

admin.site.register(
    Transcriber,
    list_display=["name", "project", "native_language", "experienced"],
    search_fields=["name"],
    readonly_fields=["project", "user", "name", "approvals", "rejections"],
)
admin.site.register(Batch, ReadOnlyAdmin, list_display=["name", "project", "reward", "created_at"])
admin.site.register(Hit, ReadOnlyAdmin, list_display=["clip", "batch", "wanted", "answered"])
admin.site.register(
    Assignment,
    ReadOnlyAdmin,
    list_display=["clip", "transcriber", "status", "text"],
    list_filter=["status"],
    exclude=["draft", "sheet", "reply"],
    search_fields=["text", "clip__name", "transcriber__name"],
)
admin.site.register(
    PublicLink,
    ReadOnlyAdmin,
    list_display=["name", "project", "active"],
    formfield_overrides={URLField: {"assume_scheme": "https"}},
)
admin.site.register(Visit, ReadOnlyAdmin, list_display=["transcriber", "link"])
admin.site.register(Withdrawal, ReadOnlyAdmin, list_display=["turn", "transcriber", "paid"])
admin.site.register(Report, ReadOnlyAdmin, list_display=["assignment", "problem", "settled"])
admin.site.register(WorkSettings, ReadOnlyAdmin, list_display=["project", "budget_cap"])
