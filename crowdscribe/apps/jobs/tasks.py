from celery import shared_task
from django.db import close_old_connections

from crowdscribe.apps.jobs.kinds import TASK_NAME
from crowdscribe.apps.jobs.lifecycle import execute


@shared_task(name=TASK_NAME)
def run_job(job_id: int) -> None:
    close_old_connections()  # As before a request: the database may have restarted.
    execute(job_id)
