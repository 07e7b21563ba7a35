"""What the drill does to each set-up. Every process that it ends is one that it started."""

import os
import shutil
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from testkit.http_browser import SiteDown


class Fault(NamedTuple):
    name: str
    strike: Callable[[], None]
    needs_job: bool = False


def job_is_running(site):
    with suppress(SiteDown):
        return site.jobs("running", queues=["long", "bulk"])


def of_embedded(site):
    def kill_workers():
        for worker in site.launched_workers():
            os.killpg(worker, signal.SIGKILL)

    def lose_messages():
        for message in site.data_dir.glob("broker/*/*"):
            message.unlink(missing_ok=True)

    return [
        Fault("SIGKILL to the workers", kill_workers, needs_job=True),
        Fault("SIGKILL to the whole site", partial(_restart, site, "serve"), needs_job=True),
        Fault("The broker's folder is emptied", lose_messages),
    ]


def of_full_stack(site, database, broker, storage):
    def replace_workers():
        for role in ("worker", "worker.2", "short-worker"):
            site.kill(role)
            shutil.rmtree(site.folder / role)  # Only the missed heartbeats can now tell.
            site.start_role(role)

    return [
        Fault("The storage is cut off for 12 s", partial(_away, storage, 12), needs_job=True),
        Fault("PostgreSQL crashes, for 3 s", partial(_away, database, 3), needs_job=True),
        Fault("SIGKILL to the workers, whose disks are lost", replace_workers, needs_job=True),
        Fault("Redis is emptied", broker.client.flushall),
        Fault("SIGKILL to the web process", partial(_restart, site, "web")),
        Fault("SIGKILL to Redis, for 3 s", partial(_away, broker, 3)),
        Fault("SIGKILL to the scheduler", partial(_restart, site, "scheduler")),
    ]


def _restart(site, role):
    site.kill(role)
    site.start_role(role)
    site.wait_for_web()


def _away(service, seconds):
    service.stop()
    time.sleep(seconds)
    service.start()
