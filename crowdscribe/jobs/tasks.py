from celery import shared_task

from crowdscribe.jobs.kinds import TASK_NAME
from crowdscribe.jobs.lifecycle import execute


@shared_task(name=TASK_NAME)
def run_job(job_id: int) -> None:
    execute(job_id)
