"""Turkle with a few lines of settings, since its package has no site. It runs in its own Python."""

import csv
import io
import json
import sys
import time
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from django.urls import include, path, resolve, reverse

from benchmarks.load.timing import PEOPLE, analyse, time_cycles

FORM = '<audio src="${clip}"></audio><textarea name="text"></textarea><input type="submit">'
urlpatterns: list[object] = []


def start(database: str) -> None:
    url = urlsplit(database)
    place = {"ENGINE": "django.db.backends.sqlite3", "NAME": database}
    if url.scheme:
        place = {"ENGINE": "django.db.backends.postgresql", "NAME": url.path[1:]}
        place |= {"USER": url.username, "HOST": url.hostname, "PORT": url.port}
    contrib = ["admin", "auth", "contenttypes", "messages", "sessions", "staticfiles", "humanize"]
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "turkle.utils.turkle_vars",
    ]
    settings.configure(
        SECRET_KEY="benchmark",
        ALLOWED_HOSTS=["*"],
        DATABASES={"default": place},
        INSTALLED_APPS=["turkle", "guardian", *(f"django.contrib.{app}" for app in contrib)],
        AUTHENTICATION_BACKENDS=[
            "django.contrib.auth.backends.ModelBackend",
            "guardian.backends.ObjectPermissionBackend",
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        TURKLE_AUTO_ACCEPT_DEFAULT=False,
    )
    django.setup()
    urlpatterns.extend(
        path("", include(urls)) for urls in ("turkle.urls", "django.contrib.auth.urls")
    )
    call_command("migrate", verbosity=0)


def measure(rows: list[dict[str, str]]) -> dict[str, float]:
    from django.contrib.auth.models import User
    from django.utils import timezone
    from turkle.models import Batch, Project, Task, TaskAssignment

    project = Project.objects.create(name="Load", html_template=FORM, fieldnames={"clip": True})
    batch = Batch.objects.create(project=project, name="Load", assignments_per_task=PEOPLE)
    clips = list(dict.fromkeys(row["clip"] for row in rows))
    made = Task.objects.bulk_create(Task(batch=batch, input_csv_fields={"clip": c}) for c in clips)
    clients = [Client() for _ in range(PEOPLE)]
    for number, client in enumerate(clients):
        client.force_login(User.objects.create(username=f"typist-{number}"))

    def cycle(person: int) -> None:
        client = clients[person]
        page = client.get(reverse("accept_next_task", args=[batch.pk])).url
        frame = reverse("task_assignment_iframe", kwargs=resolve(page).kwargs)
        assert client.get(page).status_code == client.get(frame).status_code == 200
        assert client.post(page, {"text": "the garden needs water"}).status_code == 302

    figures = time_cycles(cycle)
    TaskAssignment.objects.all().delete()
    tasks = dict(zip(clips, made, strict=True))
    names = {row["worker"] for row in rows}
    users = {u.username: u for u in User.objects.bulk_create(User(username=n) for n in names)}
    done = {"completed": True, "expires_at": timezone.now()}
    answers = (
        TaskAssignment(
            task=tasks[row["clip"]],
            assigned_to=users[row["worker"]],
            answers={"text": row["text"]},
            **done,
        )
        for row in rows
    )
    TaskAssignment.objects.bulk_create(answers, 2000)
    Task.objects.update(completed=True)
    analyse()
    began, file = time.perf_counter(), io.StringIO()
    batch.to_csv(file)
    assert file.getvalue().count("\r\n") > len(rows)
    return figures | {"export": time.perf_counter() - began}


if __name__ == "__main__":
    start(sys.argv[1])
    with open(sys.argv[2], encoding="utf-8", newline="") as table:  # noqa: PTH123
        print(json.dumps(measure(list(csv.DictReader(table, dialect="excel-tab")))))
