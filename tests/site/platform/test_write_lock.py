import sqlite3
import threading
from contextlib import closing

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from crowdscribe.apps.jobs.outages import missing_service
from crowdscribe.platform.write_lock import wait_eagerly


def test_a_write_waits_for_the_lock_is_made_once_and_gives_up_in_the_end(
    tmp_path, django_db_blocker
):
    file, options = tmp_path / "database", {"timeout": 0.01}
    settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": options}
    with (
        django_db_blocker.unblock(),
        closing(sqlite3.connect(file, check_same_thread=False)) as other,
        closing(ConnectionHandler({"default": settings})["default"]) as web,
        web.cursor() as cursor,
    ):
        wait_eagerly(web)
        other.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (n); BEGIN IMMEDIATE")
        with pytest.raises(OperationalError) as refusal:
            cursor.execute("INSERT INTO t VALUES (1)")
        assert missing_service(refusal.value) == "database"
        options["timeout"] = 60
        threading.Timer(0.05, other.commit).start()
        cursor.execute("INSERT INTO t VALUES (2)")
        assert cursor.execute("SELECT n FROM t").fetchall() == [(2,)]
