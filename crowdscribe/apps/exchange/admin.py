from django.contrib import admin

from crowdscribe.apps.exchange.models import Export, Import

admin.site.register(
    [Import, Export], list_display=["__str__", "project", "created_at"], raw_id_fields=["job"]
)
