"""The steps of every import: sounds first, then all of its rows or none."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

from django.db import DatabaseError, transaction

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.exchange.imports.audio import Report
from crowdscribe.apps.exchange.imports.recut import Recut
from crowdscribe.apps.jobs.models import Job
from crowdscribe.errors import InputError


class BaseImporter(ABC):
    def __init__(self, project: Project) -> None:
        self.project = project
        self.outcome: dict[str, Any] = {}  # the summary of what `store` did
        self._recuts: list[Recut] = []

    @abstractmethod
    def preview(self, report: Report) -> dict[str, Any]:
        """What an import would do. It is stored, and so its keys must outlive a release."""

    def store(
        self,
        by: User | None,
        report: Report,
        writing: Callable[[], AbstractContextManager[object]] = transaction.atomic,
    ) -> Job:
        """Returns the job that scores and fuses. The rows are stored within `writing`."""
        project = self.project
        try:
            self._store_sounds(report)
            with writing():
                if not Project.objects.select_for_update(no_key=True).filter(pk=project.pk).first():
                    raise InputError(f"{project} has just been deleted; nothing was imported")
                self._store_rows(by)
                job = refresh().enqueue(project)
        except (InputError, KeyboardInterrupt, OSError, DatabaseError):
            with suppress(OSError, DatabaseError):  # The first error is the one to tell.
                self.delete_unused_sounds()
            raise
        for recut in self._recuts:
            recut.delete_unused_sounds()
        return job

    def _store_sounds(self, report: Report) -> None:
        for recut in self._recuts:
            recut.store_sounds(report)

    @abstractmethod
    def _store_rows(self, by: User | None) -> None: ...

    def delete_unused_sounds(self) -> None:
        for recut in self._recuts:
            recut.delete_unused_sounds()
