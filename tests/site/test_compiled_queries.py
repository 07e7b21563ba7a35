"""A compiled query against the same query as Django writes it each time."""

from datetime import timedelta
from itertools import product

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Exists, OuterRef
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowdscribe.apps.accounts.compiled_queries import compiled
from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.hits.models import Assignment, Hit
from testkit.site import answer, in_threads, launched, text_clips, transcriber

NAMES = ["ana", "o'brien", "100%s", "nobody", ""]


def answers_of(name, visit_id, least_pk):
    rows = Assignment.objects.select_related("transcriber", "clip").order_by("pk")
    return rows.filter(pk__gte=least_pk, transcriber__name=name, visit=visit_id)


def unseen_hits(name):
    seen = Exists(Assignment.objects.filter(transcriber__name=name, clip=OuterRef("clip")))
    return Hit.objects.filter(~seen).order_by("pk").values_list("pk", "clip")[:2]


@pytest.fixture
def answered(project):
    launched(project, text_clips(project, 4))
    for count, name in enumerate(NAMES[:3], 1):
        worker = transcriber(project, name)
        for _ in range(count):
            answer(worker)


def test_it_finds_what_django_finds(answered):
    def seen(rows):
        return [(row.pk, row.submitted_at, row.transcriber.name, row.clip.name) for row in rows]

    quick, middle = compiled(answers_of), Assignment.objects.order_by("pk")[2].pk
    sizes = set()
    for arguments in product(NAMES, [None, 1], [-1, middle, 2**63 - 1, 2**63, 10**30]):
        assert seen(quick(*arguments)) == seen(answers_of(*arguments)), arguments
        sizes.add(len(quick(*arguments)))
    assert sizes == {0, 1, 2, 3}


def test_it_is_built_once_and_read_each_time(answered):
    builds = []
    quick = compiled(lambda name: builds.append(1) or unseen_hits(name))
    assert [quick(name) for name in NAMES] == [list(unseen_hits(name)) for name in NAMES]
    assert len(builds) == 1


def test_a_lock_stays_in_the_sql(answered):
    quick = compiled(lambda pk: Hit.objects.select_for_update().filter(pk=pk))
    with CaptureQueriesContext(connection) as queries:
        quick(1), quick(2)
    assert ("FOR UPDATE" in queries[1]["sql"]) == connection.features.has_select_for_update


@pytest.mark.django_db(transaction=True)
def test_threads_keep_their_own_arguments(answered):
    quick, names = compiled(unseen_hits), NAMES[:4]
    found = in_threads(lambda name: {tuple(quick(name)) for _ in range(100)}, names)
    assert found == [{tuple(unseen_hits(name))} for name in names]


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
    ],
    ids=["expired", "signed out", "deactivated"],
)
def test_a_session_ends_at_once(requester, end):
    assert requester.get("/projects/talks/").status_code == 200
    end()
    assert requester.get("/projects/talks/").status_code == 302
