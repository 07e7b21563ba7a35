"""A page's signed pass to its event's socket. The live process needs no cookies or sessions."""

from typing import Literal, NamedTuple

from django.core import signing

from crowdscribe.apps.accounts.models import Role, User
from crowdscribe.apps.accounts.secret_links import link_digest
from crowdscribe.apps.events.models import Event

SOCKET_PATH = "/live/socket"
_SALT = "crowdscribe.captioning.ticket"


class Ticket(NamedTuple):
    event: int
    role: Literal["host", "typist", "viewer"]
    token: str = ""  # of the link that they came by
    person: int = 0  # a host's user, or a typist

    def signed(self) -> str:
        return signing.dumps(self, salt=_SALT)

    def admits_to(self, event: Event) -> bool:
        """Asked again and again, so that a revoked link also ends the connections made by it."""
        if self.role == "viewer":
            return link_digest(self.token) == link_digest(event.viewer_token)
        if self.role == "typist":
            welcome = event.typists.filter(
                pk=self.person, removed=False, transcriber__blocked=False
            )
            return link_digest(self.token) == link_digest(event.typist_token) and welcome.exists()
        host = User.objects.filter(pk=self.person, is_active=True).first()
        return host is not None and host.role_in(event.project) == Role.REQUESTER


def read_ticket(signed: str) -> Ticket | None:
    try:
        return Ticket(*signing.loads(signed, salt=_SALT))
    except signing.BadSignature:
        return None
