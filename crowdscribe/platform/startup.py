"""Bring Django up for a command, on a data folder that may not exist yet."""

import fcntl

import django
from django.conf import settings
from django.core.management import call_command


def open_site(*, inline_jobs: bool = False) -> None:
    django.setup()
    settings.JOBS_INLINE = inline_jobs
    # Two commands that start together must not both migrate.
    with (settings.DATA_DIR / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        call_command("migrate", verbosity=0)
