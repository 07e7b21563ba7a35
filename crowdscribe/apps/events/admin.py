from django.contrib import admin

from crowdscribe.apps.events.models import Event, Fixed, Heard, Line, Mended, Typed, Typist
from crowdscribe.apps.jobs.admin import ReadOnlyAdmin

admin.site.register(
    Event,
    ReadOnlyAdmin,
    list_display=["name", "project", "started_at", "ended_at"],
    exclude=["typist_token", "viewer_token", "progress"],
)
admin.site.register(Typist, ReadOnlyAdmin, list_display=["name", "event", "seconds", "removed"])
admin.site.register(Typed, ReadOnlyAdmin, list_display=["word", "typist", "time"])
admin.site.register(Mended, ReadOnlyAdmin, list_display=["text", "heard", "typist", "time"])
admin.site.register([Heard, Fixed], ReadOnlyAdmin, list_display=["word", "event", "start"])
admin.site.register(Line, ReadOnlyAdmin, list_display=["text", "event", "start"])
