"""Knows a guest again at a project's next event, so that their pay stays in one place.

A name alone proves nothing, so the browser keeps a signed note of the names that it joined under.
"""

import json
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import Transcriber
from crowdscribe.apps.hits.recruiting.transcribers import guest

KEPT_FOR = timedelta(days=365)  # Events may be months apart, and a session lasts two weeks.
NAMES_KEPT = 4  # on a shared computer


class KnownGuests:
    def __init__(self, request: HttpRequest, project: Project) -> None:
        self._project, self._cookie = project, f"guests-{project.pk}"
        noted = request.get_signed_cookie(self._cookie, default="{}")
        self._ids: dict[str, int] = json.loads(noted or "{}")

    @property
    def last_name(self) -> str:
        return next(reversed(self._ids), "")

    @property
    def ids(self) -> list[int]:
        return list(self._ids.values())

    def named(self, name: str) -> Transcriber:
        """The person who used this name in this browser, or else a new one."""
        same = [one for one in self._ids if one.casefold().split() == name.casefold().split()]
        pks = [self._ids.pop(one) for one in same]
        known = self._project.transcribers.filter(pk__in=pks, user=None, marketplace="").first()
        person = known or guest(self._project, name)
        self._ids[name] = person.pk
        return person

    def keep(self, response: HttpResponse) -> None:
        response.set_signed_cookie(
            self._cookie,
            json.dumps(dict(list(self._ids.items())[-NAMES_KEPT:])),
            max_age=KEPT_FOR,
            path="/live/type/",
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
