"""A full disk is a mock here. tests/stack/test_no_room.py limits real processes."""

import errno
import sqlite3

import pytest
from django.db import OperationalError

from crowdscribe.apps.accounts import membership, sessions
from crowdscribe.platform import disk
from crowdscribe.platform.shared_moment import SharedMoment


@pytest.fixture(autouse=True)
def no_refusal_yet(monkeypatch):
    monkeypatch.setattr(disk, "_last_refusal", SharedMoment())


def database_is_full(*_, **__):
    cause = sqlite3.OperationalError("database or disk is full")
    cause.sqlite_errorname = "SQLITE_FULL"
    raise OperationalError from cause


def test_a_refused_write_is_explained_and_shows_in_health_and_metrics(
    requester, monkeypatch, settings
):
    def probes():
        metrics = requester.get("/metrics", headers={"Authorization": "Bearer key"}).text
        return requester.get("/healthz").status_code, 'service="disk"} 1' in metrics

    settings.METRICS_TOKEN = "key"
    assert probes() == (200, True)
    monkeypatch.setattr(membership, "invite", database_is_full)
    refusal = requester.post("/projects/talks/people/", {"role": "researcher"})
    assert refusal.status_code == 503 and "disk is full" in refusal.text
    assert probes() == (503, False)
    monkeypatch.setattr(disk, "REFUSAL_COUNTS_FOR", 0)
    assert probes() == (200, True)
    monkeypatch.setattr(disk, "free_bytes", lambda: 4096)
    assert not probes()[1]


def test_it_is_explained_when_middleware_meets_it(requester, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sessions.SessionStore, "load", no_room)
    requester.raise_request_exception = False
    refusal = requester.get("/")
    assert refusal.status_code == 503 and "disk is full" in refusal.text
