"""Django's sessions, sealed.

A session's row is named by a digest of its cookie and sealed with that cookie, so whoever reads
the database can neither take it over nor see the links that it remembers.
"""

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.base_session import AbstractBaseSession
from django.contrib.sessions.models import Session
from django.utils import timezone

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.accounts.sealing import digest, seal, unseal
from crowdscribe.apps.common.prepared import Argument, Prepared, PreparedObjects

_STORED = Prepared(
    Session.objects.filter(pk=Argument("key")).values_list("session_data", "expire_date")
)
_ACTIVE_USER = PreparedObjects(User.objects.filter(pk=Argument("pk"), is_active=True))


class Backend(ModelBackend):
    """Django's own, with a prepared query. Sessions store its name."""

    def get_user(self, user_id: int) -> User | None:
        return next(iter(_ACTIVE_USER(pk=user_id)), None)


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
