"""A row that jobs carry through steps at Prolific, some of which must not happen twice."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Self

from django.db import models, transaction
from django.utils import timezone

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.jobs.kinds import Call
from crowdscribe.apps.prolific.client import Later, ProlificError, Refused
from crowdscribe.errors import InputError

SOON, SELDOM = timedelta(minutes=1), timedelta(minutes=10)
# By then a request has timed out, and Prolific has had time to act on it.
REPLY_AWAITED = timedelta(minutes=2)
# A person's word is about what they saw. It is not acted on long after.
WORD_HOLDS = timedelta(minutes=30)


class Errand(models.Model):
    project: Project
    state: str
    remote_id = models.CharField(max_length=100, blank=True, help_text="At Prolific.")
    moved_at = models.DateTimeField(default=timezone.now, help_text="Into its state.")
    look_at = models.DateTimeField(
        null=True, default=timezone.now, db_index=True, help_text="When a job next sees to it."
    )
    note = models.CharField(max_length=500, blank=True, help_text="What last went wrong.")

    class Meta:
        abstract = True

    @property
    def row(self) -> models.QuerySet[Self]:
        return type(self)._default_manager.filter(pk=self.pk)

    @property
    def age(self) -> timedelta:
        """In its state."""
        return timezone.now() - self.moved_at

    def keep(self, **fields: Any) -> None:
        self.row.update(**fields)
        vars(self).update(fields)

    def move(self, state: str, **fields: Any) -> bool:
        """One conditional UPDATE: of all who read the row as it was, only one gets True."""
        fields = {"state": state, "moved_at": timezone.now(), "note": ""} | fields
        as_read = models.Q(state=self.state, moved_at=self.moved_at)
        if won := bool(self.row.filter(as_read).update(**fields)):
            vars(self).update(fields)
        return won

    def move_by_word(self, allowed: bool, state: str, **fields: Any) -> None:
        if not (allowed and self.move(state, look_at=timezone.now(), **fields)):
            raise InputError("That has changed since it was shown. Check it again.")

    def send_once(self, sent: str, refused: str, request: Callable[[], object]) -> bool:
        """The state `sent` is stored first, and so is what a lost reply or a kill leaves."""
        before, since = self.state, self.moved_at
        if not self.move(sent):
            return False
        try:
            request()
        except Later:
            self.move(before, moved_at=since)
            raise
        except Refused as refusal:
            self.move(refused, note=str(refusal))
            return False
        return True

    @contextmanager
    def being_seen_to(self, next_look: Callable[[], timedelta | None]) -> Iterator[None]:
        """Notes a failure, and when to look again, unless someone has asked for a look since."""
        unasked = self.row.filter(look_at=self.look_at)
        try:
            yield
            wait = next_look()
        except ProlificError as error:
            self.keep(note=str(error))
            wait = timedelta(seconds=error.seconds_to_wait)
            wait = SELDOM if isinstance(error, Refused) else wait
        unasked.update(look_at=None if wait is None else timezone.now() + wait)

    @classmethod
    def queue_due(cls, job: Callable[[int], Call]) -> None:
        """The next look is set first, so a job that dies is followed by another."""
        for errand in cls._default_manager.filter(look_at__lte=timezone.now()).order_by("pk"):
            with transaction.atomic():
                errand.keep(look_at=None if errand.project.deleted else timezone.now() + SOON)
                if errand.look_at:
                    job(errand.pk).enqueue(errand.project)
