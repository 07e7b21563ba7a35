"""Limits on how often something may happen. Counts are rows, so every process shares them."""

import hashlib
import math
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import ip_address, ip_network

from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from crowdscribe.apps.accounts.models import Allowance, Submission
from crowdscribe.text.plurals import quantity


class Throttled(Exception):
    """A page that lets this out answers 429."""

    def __init__(self, seconds_left: float) -> None:
        self.retry_after = max(math.ceil(seconds_left), 1)
        wait = quantity(self.retry_after, "second")
        super().__init__(f"Too many requests. Try again in {wait}.")


@dataclass(frozen=True)
class Rate:
    """At most `times` in `seconds`, counted from the first, for each `who`."""

    name: str
    times: int
    seconds: int

    def spend(self, who: object) -> None:
        """Count one use, or raise Throttled. A rollback takes the count with it."""
        now = timezone.now()
        row = self._row(who)
        # One conditional UPDATE, so that requests sent together cannot all take the last use.
        room = row.filter(ends_at__gt=now, used__lt=self.times)
        if room.update(used=F("used") + 1):
            return
        ends_at = now + timedelta(seconds=self.seconds)
        current, new = Allowance.objects.get_or_create(
            key=self._key(who), defaults={"used": 1, "ends_at": ends_at}
        )
        if current.ends_at > now and current.used >= self.times and not new:
            raise Throttled((current.ends_at - now).total_seconds())
        if not (new or row.filter(ends_at__lte=now).update(used=1, ends_at=ends_at)):
            self.spend(who)  # Another request has just opened the period.

    def refund(self, who: object) -> None:
        """Take back one use, for a limit that is only on failures."""
        self._row(who).filter(used__gt=0).update(used=F("used") - 1)

    def _key(self, who: object) -> str:
        return hashlib.sha256(f"{self.name}\n{who}".encode(errors="replace")).hexdigest()

    def _row(self, who: object) -> QuerySet[Allowance]:
        return Allowance.objects.filter(key=self._key(who))


def address_of(request: HttpRequest, ipv6_prefix: int = 64) -> str:
    """Where a request came from. One IPv6 subscriber holds a whole /64."""
    address: str = request.META.get("REMOTE_ADDR", "")
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if parsed.version == 4:
        return address
    return str(parsed.ipv4_mapped or ip_network((parsed, ipv6_prefix), strict=False))


def forget_ended() -> None:
    Allowance.objects.filter(ends_at__lt=timezone.now()).delete()
    Submission.objects.filter(ends_at__lt=timezone.now()).delete()
