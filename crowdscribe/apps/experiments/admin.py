from django.contrib import admin

from crowdscribe.apps.experiments.models import Experiment, Result
from crowdscribe.apps.jobs.admin import ReadOnlyAdmin

admin.site.register(Experiment, ReadOnlyAdmin, list_display=["name", "project", "created_at"])
admin.site.register(Result, ReadOnlyAdmin, list_display=["label", "experiment", "wer", "ser"])
