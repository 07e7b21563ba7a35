"""Django's sessions, sealed.

A session's row is named by a digest of its cookie and sealed with that cookie, so whoever reads
the database can neither take it over nor see the links that it remembers.
"""

from django.contrib.sessions.backends import db
from django.contrib.sessions.base_session import AbstractBaseSession
from django.contrib.sessions.models import Session
from django.utils import timezone

from crowdscribe.apps.accounts.sealing import digest, seal, unseal
from crowdscribe.apps.common.prepared import Argument, Prepared

_STORED = Prepared(
    Session.objects.filter(pk=Argument("key")).values_list("session_data", "expire_date")
)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        cookie = self.session_key or ""
        for sealed, expires_at in _STORED(key=digest(cookie)):
            if expires_at > timezone.now():
                return self.decode(unseal(sealed, cookie) or "")
        self._session_key = None
        return {}

    def create_model_instance(self, data: dict[str, object]) -> AbstractBaseSession:
        session = super().create_model_instance(data)
        session.session_data = seal(session.session_data, session.session_key)
        session.session_key = digest(session.session_key)
        return session

    def exists(self, session_key: str | None) -> bool:
        return super().exists(digest(session_key or ""))

    def delete(self, session_key: str | None = None) -> None:
        if cookie := session_key or self.session_key:
            super().delete(digest(cookie))
