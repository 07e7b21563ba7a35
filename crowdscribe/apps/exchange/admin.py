from django.contrib import admin

from crowdscribe.apps.exchange.models import ClipAddress, Export, Import
from crowdscribe.apps.jobs.admin import ReadOnlyAdmin

admin.site.register(
    [Import, Export], list_display=["__str__", "project", "created_at"], raw_id_fields=["job"]
)
admin.site.register(ClipAddress, ReadOnlyAdmin, list_display=["address", "clip"])
