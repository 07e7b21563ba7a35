"""Runs every role on one machine, and ends them together."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error

from crowdscribe.apps.corpus.drafts.choice import OFF
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.sweeper import put_back_stopped_here
from crowdscribe.platform.roles import keep_forgetting_models, loaded_web, run_scheduler
from crowdscribe.platform.web_pool import Dealer

logger = logging.getLogger(__name__)

SECONDS_TO_FINISH = 3
MOST_WEB_PROCESSES = 8
MOST_WEB_THREADS = 64  # Each may hold a connection, of which PostgreSQL allows 100 by default.
# Celery warns against root because of pickled messages; ours are JSON.
WORKER_ENVIRONMENT = {"C_FORCE_ROOT": "1", "PYTHONWARNINGS": "ignore:You're running the worker"}


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_everything(listener: socket.socket) -> None:
    from crowdscribe.platform.asgi import THREADS, site  # Workers need none of it.

    processes = min(cores(), MOST_WEB_PROCESSES)
    config = loaded_web(site(min(THREADS, MOST_WEB_THREADS // processes)))
    dealer = Dealer(config, listener, processes)
    # The web server stops on this signal and then raises it again, which must reach `finally`.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Its terminal was closed.
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with suppress(KeyboardInterrupt), dealer.with_its_pool(), _background_work():
        dealer.run([])


@contextmanager
def _background_work() -> Iterator[None]:
    keep_forgetting_models()
    stop = threading.Event()
    threads = [
        threading.Thread(target=run_scheduler, args=[stop]),
        threading.Thread(target=_keep_worker, args=[stop, [Queue.SHORT], 1, 10]),
        threading.Thread(target=_keep_worker, args=[stop, [Queue.LONG, Queue.BULK], cores(), 15]),
        threading.Thread(target=_keep_model_worker, args=[stop, 15]),
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()
        with suppress(Error):
            put_back_stopped_here()


@contextmanager
def beside_a_model_worker() -> Iterator[None]:
    """In a process of its own, since every process of a shared pool would load the model."""
    stop = threading.Event()
    thread = threading.Thread(target=_keep_model_worker, args=[stop, 0])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _keep_model_worker(stop: threading.Event, niceness: int) -> None:
    if settings.DRAFTING_MODEL != OFF:
        _keep_worker(stop, [Queue.MODEL], 1, niceness)


def _keep_worker(stop: threading.Event, queues: list[str], concurrency: int, niceness: int) -> None:
    command = [sys.executable, "-m", "crowdscribe", "worker", "--follow-launcher"]
    command += [f"--concurrency={concurrency}", *(f"--queue={queue}" for queue in queues)]
    while not stop.is_set():
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=os.environ | WORKER_ENVIRONMENT, process_group=0
        ) as worker:
            os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + niceness)
            while not stop.wait(1) and worker.poll() is None:
                pass
            if not stop.is_set():
                logger.warning("A worker ended with status %s. Starting another.", worker.poll())
            worker.terminate()
            with suppress(subprocess.TimeoutExpired):
                worker.wait(SECONDS_TO_FINISH)
            with suppress(ProcessLookupError):  # A job cut short runs again.
                os.killpg(worker.pid, signal.SIGKILL)


def follow_launcher() -> None:
    """End this worker and its pool when the launcher ends, even by SIGKILL."""

    def wait_for_closed_pipe() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait_for_closed_pipe, daemon=True).start()
