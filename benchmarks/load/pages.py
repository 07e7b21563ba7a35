"""Every page of a project, as its requester. This runs inside the site."""

import time
from random import Random
from statistics import median

from django.db import connection
from django.db.models import Count, F
from django.test import Client
from django.urls import reverse

from benchmarks.load.scene import fresh_batch, remove_fresh_batch
from benchmarks.load.timing import analyse, queries_of
from crowdscribe.apps.accounts.membership import give_to
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.hits.models import Assignment, Batch, Hit
from crowdscribe.apps.hits.recruiting.transcribers import enrol, set_profile
from crowdscribe.apps.spending.launch_form import BatchForm
from crowdscribe.formats import draft
from crowdscribe.fusion.reviewing.doubts import Kind
from crowdscribe.platform.urls import project_patterns

CLIPS_A_RECORDING = 200
AUDITED_CLIPS = 30
DOUBTED_SHARE = 0.1  # of a draft's words
ENTRIES = """
    INSERT INTO review_entry
        (project_id, transcriber_id, kind, key, mills, seconds, note, created_at)
    SELECT %s, transcriber_id, 'reward', 'answer:' || id, 50, 0, '', CURRENT_TIMESTAMP"""
AUDIT_ENTRIES = """
    INSERT INTO accounts_auditentry (project_id, actor, action, detail, at)
    SELECT %s, '', 'approved an answer', 'Answer ' || id, CURRENT_TIMESTAMP"""
VARIANTS = {
    "clips": ["?page=200", "?q=little", "?q=clip-000777", "?order=doubtful"],
    "audit": ["?page=500"],
}


def as_if_bought_here(project: Project) -> None:
    """Recordings, questionnaires, and a ledger and an audit trail for two thirds of the answers."""
    remove_fresh_batch()
    give_to(project, User.objects.create_user("requester"))
    set_profile(enrol(project, project.owner), "en", experienced=True)
    clips = list(project.clips.order_by("pk").values_list("pk", flat=True))
    for number, group in enumerate(in_groups(clips, CLIPS_A_RECORDING)):
        recording = project.recordings.create(name=f"talk-{number}", seconds=5 * len(group))
        start = 5 * (F("pk") - group[0])
        project.clips.filter(pk__in=group).update(recording=recording, start=start, end=start + 4)
    project.batches.update(imported=False, reward="0.05")
    decided = Assignment.objects.filter(clip__lte=clips[2 * len(clips) // 3])
    decided.update(status=Assignment.Status.APPROVED, work_seconds=20)
    responses = {"difficulty": F("pk") % 3 + 1, "confidence": F("clip") % 3 + 1}
    Assignment.objects.update(noise=False, **responses)
    with connection.cursor() as cursor:
        for statement in (ENTRIES, AUDIT_ENTRIES):
            cursor.execute(
                f"{statement} FROM hits_assignment WHERE status = 'approved'", [project.pk]
            )
    fresh_batch(1)
    as_if_drafted(project)
    analyse()


def as_if_drafted(project: Project) -> None:
    """Sound and a made-up draft for each answered clip, and a finished audit."""
    project.clips.filter(audio="").update(audio=project.clips.latest("pk").audio.name)
    chance, texts = Random(0), list(Consensus.objects.order_by("pk").values_list("pk", "readable"))
    for group in in_groups(texts):
        clips = project.clips.in_bulk([pk for pk, _ in group])
        Draft.objects.bulk_create(Draft.of(clips[pk], made_up(text, chance)) for pk, text in group)
    Consensus.objects.update(draft_errors=F("length") * DOUBTED_SHARE / 2)
    # A trial's clips can be launched again, so the launch page has them all to consider.
    project.batches.exclude(name="Fresh").update(purpose=Batch.Purpose.TRIAL)
    audit = project.batches.create(name="Audit", purpose=Batch.Purpose.AUDIT, answer_budget=0)
    sample = chance.sample(texts, AUDITED_CLIPS)
    Hit.objects.bulk_create(Hit(batch=audit, clip_id=pk, wanted=0, places=0) for pk, _ in sample)


def made_up(text: str, chance: Random) -> draft.Draft:
    words = []
    for at, word in enumerate(text.split()):
        sure = chance.uniform(0.3, 0.95) if chance.random() < DOUBTED_SHARE else 0.998
        words.append(draft.DraftWord(word, at / 5, (at + 1) / 5, sure, (("other", 1 - sure),)))
    return draft.Draft(tuple(words))


def addresses(project: Project) -> list[str]:
    busiest = project.transcribers.annotate(n=Count("assignments")).latest("n")
    clip, recording = project.clips.earliest("pk"), project.recordings.earliest("pk")
    rows = {"batch": project.batches.earliest("pk"), "clip": clip, "correct-clip": clip}
    rows |= {"transcriber": busiest, "anonymise": busiest}
    rows |= {"read-recording": recording, "remove-recording": recording}
    found = []
    for route in project_patterns:
        if not route.pattern.converters or route.name in rows:
            row = [rows[route.name].pk] if route.name in rows else []
            path = reverse(route.name, args=[project.slug, *row])
            found += [path + query for query in ["", *VARIANTS.get(route.name, [])]]
    return found


def measure() -> list[tuple[str, float, int]]:
    """Each page's median of three loads, and its queries."""
    project = Project.objects.get(slug="load")
    if project.owner is None:
        as_if_bought_here(project)
    client = Client(SERVER_NAME="localhost")
    client.force_login(project.owner)
    results = []
    for path in addresses(project):
        status = client.get(path).status_code
        if status == 405:  # It is a button, not a page.
            continue
        assert status in (200, 302), path
        times = []
        for _ in range(3):
            began = time.perf_counter()
            queries = queries_of(lambda path=path: client.get(path))
            times.append(1000 * (time.perf_counter() - began))
        results.append((path, median(times), queries))
    return [*results, quoting(client, project)]


def quoting(client: Client, project: Project) -> tuple[str, float, int]:
    """The launch page's answer to its form as it opens, once."""
    path, form = reverse("new-batch", args=[project.slug]), BatchForm(project, Kind.CORRECT, None)
    terms = {field.name: field.value() for field in form if field.value() is not None}
    replies, began = [], time.perf_counter()
    queries = queries_of(lambda: replies.append(client.post(path, terms)))
    assert 'name="agreed"' in replies[0].text
    return f"{path}, for a quote", 1000 * (time.perf_counter() - began), queries
