from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from crowdscribe.apps.hits.models import Batch, PublicLink
from crowdscribe.apps.hits.signals import arriving, batch_changed
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.apps.prolific.arrivals import require_submission
from crowdscribe.apps.prolific.models import Study
from crowdscribe.apps.prolific.studies.following import Look


@job_kind("prolific.follow_study", Queue.SHORT)
def follow_study(run: Run, study_id: int) -> None:
    if study := Study.objects.filter(pk=study_id).first():
        Look(study).take()


def queue_due_studies() -> None:
    Study.queue_due(lambda pk: follow_study(study_id=pk))


@receiver(batch_changed)
def follow_batch(batch: Batch, **_: Any) -> None:
    batch.studies.exclude(state=Study.State.ENDED).update(look_at=timezone.now())


@receiver(arriving)
def check_visitor(link: PublicLink, external_id: str, session_id: str, **_: Any) -> None:
    if study := Study.objects.filter(link=link).first():
        require_submission(study, external_id, session_id)
