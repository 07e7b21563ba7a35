from django.contrib import admin

from crowdscribe.apps.consensus.models import Consensus, FusionSettings, ProjectHistory
from crowdscribe.apps.jobs.admin import ReadOnlyAdmin

admin.site.register(
    FusionSettings, ReadOnlyAdmin, list_display=["project", "method", "alpha", "beta"]
)
admin.site.register(ProjectHistory, ReadOnlyAdmin, list_display=["project", "as_of"])
admin.site.register(
    Consensus,
    ReadOnlyAdmin,
    list_display=["clip", "readable", "confidence"],
    search_fields=["text"],
)
