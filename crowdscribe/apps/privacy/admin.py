from django.contrib import admin

from crowdscribe.apps.jobs.admin import ReadOnlyAdmin
from crowdscribe.apps.privacy.models import Original, PrivacySettings, Stretch, Term

admin.site.register(PrivacySettings, ReadOnlyAdmin, list_display=["project", "hide_file_names"])
admin.site.register(Term, ReadOnlyAdmin, list_display=["project", "tag"], exclude=["text"])
admin.site.register(Stretch, ReadOnlyAdmin, list_display=["project", "tag", "start", "end"])
admin.site.register(Original, ReadOnlyAdmin, list_display=["project", "column"], exclude=["value"])
