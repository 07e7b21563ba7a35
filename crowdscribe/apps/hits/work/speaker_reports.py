"""What a transcriber says of a clip's speaker, along with their answer."""

from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.hits.models import Assignment, Report


def problems_to_offer(clip: Clip) -> list[Report.Problem]:
    """A clip with no speaker cannot have the wrong one."""
    return [one for one in Report.Problem if clip.speaker_id or one != Report.Problem.WRONG_SPEAKER]


def report_speaker(assignment: Assignment, problem: str) -> None:
    """With no problem, an earlier report is taken back. One that is settled stays so."""
    Report.objects.filter(assignment=assignment).exclude(problem=problem).delete()
    if problem:
        Report.objects.get_or_create(assignment=assignment, problem=problem)
