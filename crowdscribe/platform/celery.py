"""The Celery app. It carries job ids only: the truth is in the job rows."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdscribe.platform.settings")

app = Celery("crowdscribe")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# The web server's threads would otherwise each get an app without these settings.
app.set_default()
