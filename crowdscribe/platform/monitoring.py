"""What a load balancer and Prometheus ask."""

from collections.abc import Iterator, Mapping

from celery import current_app
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.db import Error, connection
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from kombu.exceptions import OperationalError

from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.jobs.models import UNFINISHED, Job, Queue, Status
from crowdscribe.platform import admission, disk
from crowdscribe.platform.middleware import plain


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    """Whether answers can be stored. They are while the broker or storage is away."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return plain("no database", 503)
    return plain("ok") if disk.takes_answers() else plain("the disk is full", 503)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    token, offered = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    if request.user.is_superuser or (token and constant_time_compare(offered, f"Bearer {token}")):
        return plain("\n".join(_lines()))
    return plain("Sign in as an administrator, or send the metrics token.", 403)


def _lines() -> Iterator[str]:
    now = timezone.now()
    states = [*UNFINISHED, Status.FAILED]
    rows = Job.objects.filter(status__in=states).values_list("queue", "status")
    counts = {(queue, status): jobs for queue, status, jobs in rows.annotate(Count("pk"))}
    yield from _gauge(
        "jobs",
        "Jobs by queue and status. Those queued are the queue's depth.",
        {f'queue="{q}",status="{s}"': counts.get((q, s), 0) for q in Queue for s in states},
    )
    due = Job.objects.filter(status=Status.QUEUED, due_at__lte=now)
    oldest = dict(due.values_list("queue").annotate(Min("due_at")))
    yield from _gauge(
        "queue_wait_seconds",
        "How long ago the oldest queued job became due.",
        {f'queue="{queue}"': (now - oldest.get(queue, now)).total_seconds() for queue in Queue},
    )
    claims = Assignment.objects.filter(status=Assignment.Status.CLAIMED)
    yield from _gauge(
        "claims",
        "Assignments being worked on. Overdue ones mean that no scheduler is running.",
        {
            'state="live"': claims.filter(expires_at__gt=now).count(),
            'state="overdue"': claims.filter(expires_at__lte=now).count(),
        },
    )
    yield from _gauge(
        "busy_timestamp_seconds",
        "When the crowd was last more than this server could serve, or 0.",
        {'role="web"': admission.last_busy.timestamp},
    )
    yield from _gauge(
        "service_up",
        "Whether this web process reaches the service.",
        {
            'service="broker"': _broker_answers(),
            'service="storage"': _storage_answers(),
            'service="disk"': disk.takes_answers() and disk.has_room(),
        },
    )
    yield from _gauge(
        "disk_free_bytes", "Room on this web process's disk.", {'folder="data"': disk.free_bytes()}
    )


def _gauge(name: str, meaning: str, samples: Mapping[str, float]) -> Iterator[str]:
    yield f"# HELP crowdscribe_{name} {meaning}"
    yield f"# TYPE crowdscribe_{name} gauge"
    for labels, value in samples.items():
        yield f"crowdscribe_{name}{{{labels}}} {value:.15g}"


def _broker_answers() -> bool:
    try:
        with current_app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except (OperationalError, OSError):
        return False
    return True


def _storage_answers() -> bool:
    try:
        default_storage.listdir("")
    except OSError:
        return False
    return True
