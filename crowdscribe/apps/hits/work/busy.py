"""Whether the server has more work than it can do. It then gives out no new clip."""

from django.http import HttpRequest

BUSY = "crowdscribe.busy"  # The server sets this in a request's ASGI scope.


def is_busy(request: HttpRequest) -> bool:
    return bool(request.META.get("asgi.scope", {}).get(BUSY))
