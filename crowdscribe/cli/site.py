"""What the commands on the site's data share. Import it only after `open_site`."""

import click

from crowdscribe.apps.accounts.membership import find_project
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.store import clips_to_fuse
from crowdscribe.apps.consensus.tasks import fuse_drafts, refresh
from crowdscribe.apps.jobs.inline import run_to_end
from crowdscribe.apps.jobs.models import Job, Status
from crowdscribe.errors import InputError


class ProgressLines:
    """Prints a line for each new activity, and for each further tenth of the work."""

    def __init__(self) -> None:
        self._last: tuple[str, int] | None = None

    def show(self, activity: str, share_done: float) -> None:
        if activity and (now := (activity, int(share_done * 10))) != self._last:
            self._last = now
            click.echo(f"{share_done:4.0%} {activity}", err=True)


def existing_project(name: str) -> Project:
    if project := find_project(name):
        return project
    raise InputError(f"there is no project called {name!r}; `crowdscribe import` makes one")


def run_here(job: Job) -> None:
    lines = ProgressLines()
    run_to_end(job, lambda job: lines.show(job.activity, job.share_done()))


def fuse_what_is_waiting(project: Project) -> None:
    """Catch up with whatever changed while no worker was running."""
    queued = project.jobs.filter(key=refresh().key, status=Status.QUEUED)
    drafts = project.jobs.filter(kind=fuse_drafts.name, status=Status.QUEUED)
    unfused = clips_to_fuse(project).filter(consensus=None)
    if queued.exists() or unfused.exists() or drafts.exists():
        run_here(refresh().enqueue(project))
