"""Settings, URLs, the Celery app and the local launcher."""

from crowdscribe.platform.celery import app as celery_app

__all__ = ["celery_app"]
