from django.contrib import admin

from crowdscribe.apps.corpus.models import (
    Clip,
    Draft,
    DraftingChoice,
    Recording,
    Speaker,
    StoredModel,
)
from crowdscribe.apps.jobs.admin import ReadOnlyAdmin

admin.site.register(
    Recording, ReadOnlyAdmin, list_display=["name", "project", "seconds"], search_fields=["name"]
)
admin.site.register(Speaker, list_display=["name", "project"], search_fields=["name"])
admin.site.register(
    Clip,
    ReadOnlyAdmin,
    list_display=["name", "project", "language", "seconds"],
    search_fields=["name"],
)
admin.site.register(
    Draft,
    ReadOnlyAdmin,
    list_display=["clip", "text", "confidence", "origin"],
    search_fields=["text"],
)
admin.site.register(DraftingChoice, ReadOnlyAdmin, list_display=["project", "language", "name"])
admin.site.register(
    StoredModel, ReadOnlyAdmin, list_display=["name", "project", "language", "adapted", "at_work"]
)
