"""Django's sessions and sign-in, with the two queries that every request makes compiled."""

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from crowdscribe.accounts.compiled_queries import compiled
from crowdscribe.accounts.models import User


@compiled
def _sessions(key: str | None) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key)


@compiled
def _active_users(pk: int) -> QuerySet[User]:
    return User.objects.filter(pk=pk, is_active=True)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        for session in _sessions(self.session_key):
            if session.expire_date > timezone.now():
                return self.decode(session.session_data)
        return super().load()


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active_users(user_id)), None)
