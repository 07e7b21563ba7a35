"""The processes of a running site: web, worker and scheduler."""

import gc
import logging
import math
import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any

import uvicorn
from celery.signals import worker_ready, worker_shutting_down
from celery.worker import state
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import Error, connection, connections
from django.db.backends.signals import connection_created
from django.urls import reverse
from starlette.types import ASGIApp

from crowdscribe.apps.accounts import throttle
from crowdscribe.apps.corpus.speech_models import unpacked
from crowdscribe.apps.hits.work.assignments import expire_claims
from crowdscribe.apps.jobs.lifecycle import put_back
from crowdscribe.apps.jobs.liveness import HEARTBEAT_SECONDS
from crowdscribe.apps.jobs.models import Job, Queue
from crowdscribe.apps.jobs.outages import missing_service
from crowdscribe.apps.jobs.sweeper import forget_old_short_jobs, sweep, sweep_this_machine
from crowdscribe.apps.prolific.tasks import queue_due_studies
from crowdscribe.apps.review.decisions import approve_overdue
from crowdscribe.apps.review.tasks import queue_due_payments
from crowdscribe.errors import InputError
from crowdscribe.platform import celery_app
from crowdscribe.platform.write_lock import wait_eagerly

logger = logging.getLogger(__name__)

MODEL_NICENESS = 10  # so that drafting and training give way to a live event's recogniser
SECONDS_BETWEEN_SWEEPS = 2
SECONDS_BETWEEN_MARKS = 10
SECONDS_BETWEEN_TIDYING = 3600


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    # Headers and body are written apart, and would otherwise wait 40 ms for each other.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_web(listener: socket.socket) -> None:
    from crowdscribe.platform.asgi import site  # Workers need none of it.

    config = loaded_web(site())
    keep_forgetting_models()  # Downloading a model unpacks it.
    uvicorn.Server(config).run([listener])


def loaded_web(application: ASGIApp) -> uvicorn.Config:
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=3,
        timeout_keep_alive=130,  # Longer than a proxy's, so that the proxy is the one to close.
        forwarded_allow_ips=settings.TRUSTED_PROXIES,
        server_header=False,
        ws_max_size=65536,
        ws_per_message_deflate=False,
    )
    config.load()
    connection_created.connect(wait_eagerly)
    reverse("health")  # This imports every view, which the first visitor would else wait for.
    # The first job's message would else hold up an answer for half a second, on these imports.
    celery_app.connection_for_write().get_transport_cls()
    _ = celery_app.amqp, celery_app.backend
    gc.freeze()  # A full collection of all that would hold up every request for a moment.
    return config


def run_worker(queues: list[str], concurrency: int) -> None:
    sweep_this_machine()  # What this worker was doing when it last ended.
    connections.close_all()  # A forked process must open its own.
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every view.
    worker_ready.connect(_keep_marking_life)
    worker_shutting_down.connect(_put_back_jobs)
    options = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    options += ["--queues", ",".join(queues), "--concurrency", str(concurrency)]
    if Queue.MODEL in queues:  # A loaded model is past the limit, and slow to load again.
        settings.CELERY_WORKER_MAX_MEMORY_PER_CHILD = None
        os.nice(max(MODEL_NICENESS - os.nice(0), 0))
    celery_app.worker_main(["--quiet", "worker", *options, "--hostname", f"{queues[0]}@%h"])


def _put_back_jobs(**_: Any) -> None:
    """Each then stops at its next step, and a kill that follows is not taken for its crash."""
    taken = [request.args[0] for request in state.active_requests]
    with suppress(Error):
        put_back(Job.objects.filter(pk__in=taken))
    connections.close_all()


def _keep_marking_life(sender: Any, **_: Any) -> None:
    _mark_life("worker")
    sender.timer.call_repeatedly(SECONDS_BETWEEN_MARKS, _mark_life, ["worker"])
    keep_forgetting_models()


def keep_forgetting_models() -> None:
    def look() -> None:
        while True:
            try:
                unpacked.forget_deleted()
            except Exception as error:
                logger.warning("The copies of deleted models could not be looked for: %s", error)
            time.sleep(unpacked.SECONDS_BETWEEN_LOOKS)

    threading.Thread(target=look, daemon=True).start()


def _mark_life(role: str) -> None:
    """A role that has no port shows its health by the age of this file."""
    with suppress(OSError):  # On a full disk it then looks as unwell as it is.
        (settings.DATA_DIR / f"{role}.alive").touch()


def run_scheduler(stop: threading.Event) -> None:
    tidied_at = -math.inf
    while not stop.wait(SECONDS_BETWEEN_SWEEPS):
        try:
            sweep()
            expire_claims()
            approve_overdue()
            queue_due_studies()
            queue_due_payments()
            if time.monotonic() - tidied_at > SECONDS_BETWEEN_TIDYING:
                tidied_at = time.monotonic()
                _tidy()
            _mark_life("scheduler")
        except Exception as error:
            if service := missing_service(error):
                logger.warning("The scheduler waits for the %s: %s", service, error)
            else:
                logger.exception("A round of the scheduler failed")
            connection.close()
            # Jobs could not beat either. They get their chance before they are taken for dead.
            while not stop.wait(HEARTBEAT_SECONDS) and not _database_answers():
                pass
            stop.wait(HEARTBEAT_SECONDS)


def _database_answers() -> bool:
    with suppress(Error):
        connection.ensure_connection()
        return True
    return False


def _tidy() -> None:
    SessionStore.clear_expired()
    throttle.forget_ended()
    forget_old_short_jobs()
