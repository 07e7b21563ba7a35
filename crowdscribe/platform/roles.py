"""The processes of a running site: web, worker and scheduler."""

import logging
import socket
import threading

import uvicorn
from django.db import DatabaseError, connection, connections

from crowdscribe.errors import InputError
from crowdscribe.hits.assignments import expire_claims
from crowdscribe.jobs.sweeper import sweep
from crowdscribe.platform import celery_app

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_SWEEPS = 2


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    # Headers and body are written apart, and would otherwise wait 40 ms for each other.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_web(listener: socket.socket) -> None:
    config = uvicorn.Config(
        "crowdscribe.platform.asgi:application",
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])


def run_worker(queues: list[str], concurrency: int) -> None:
    connections.close_all()  # A forked process must open its own.
    options = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    options += ["--queues", ",".join(queues), "--concurrency", str(concurrency)]
    celery_app.worker_main(["--quiet", "worker", *options, "--hostname", f"{queues[0]}@%h"])


def run_scheduler(stop: threading.Event) -> None:
    while not stop.wait(SECONDS_BETWEEN_SWEEPS):
        try:
            sweep()
            expire_claims()
        except DatabaseError as error:
            logger.warning("The scheduler cannot reach the database: %s", error)
            connection.close()
