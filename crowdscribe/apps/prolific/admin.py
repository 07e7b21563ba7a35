from django.contrib import admin

from crowdscribe.apps.jobs.admin import ReadOnlyAdmin
from crowdscribe.apps.prolific.models import Account, Study

admin.site.register(Account, ReadOnlyAdmin, list_display=["project"], exclude=["sealed_token"])
admin.site.register(Study, ReadOnlyAdmin, list_display=["title", "project", "state", "note"])
