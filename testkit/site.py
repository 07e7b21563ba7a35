import csv
import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from crowdscribe.apps.accounts.models import Role, User
from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.hits.batches.lifecycle import launch
from crowdscribe.apps.hits.models import Assignment, Batch, Hit
from crowdscribe.apps.hits.recruiting.transcribers import enrol, set_profile
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.jobs.models import Job, Status
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE

RECORDING = Path(__file__).parent.parent / "tests" / "recordings" / "three-sentences.opus"
with RECORDING.with_suffix(".tsv").open(encoding="utf-8") as table:
    SENTENCES = list(csv.DictReader(table, dialect="excel-tab"))
QUESTIONNAIRE = {"noise": "no", "difficulty": "1", "confidence": "3", "language": "en"}


def queued():
    return Job.objects.filter(status=Status.QUEUED).order_by("pk")


def run_jobs():
    """Do what the workers would, without waiting for any delay."""
    while job := queued().first():
        execute(job.pk)
    assert not Job.objects.filter(crashes__gt=0).exclude(kind__startswith="test.").exists()


def member(project, name, role=Role.TRANSCRIBER):
    user = User.objects.create_user(name)
    project.memberships.create(user=user, role=role)
    return user


def transcriber(project, name):
    person = enrol(project, member(project, name))
    set_profile(person, "en", False)
    return person


def text_clips(project, count):
    """Clips whose audio is never opened, as no model serves their language."""
    project.language = "fr"
    project.save()
    return [
        project.clips.create(name=f"clip-{n}", language="fr", end=2, audio=f"unused-{n}.flac")
        for n in range(count)
    ]


def spoken_clips(project):
    samples = read_samples(RECORDING)
    clips = []
    for row in SENTENCES:
        start, end = float(row["start"]), float(row["end"])
        sound = store_samples(project, samples[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)])
        clips.append(
            project.clips.create(name=row["clip"], language="en", start=start, end=end, audio=sound)
        )
    return clips


def launched(project, clips, each=3, **terms):
    terms = {"answer_budget": each * len(clips), "assignments_per_hit": each} | terms
    terms.setdefault("scatter", Batch.Scatter.OFF)
    return launch(Batch(project=project, name="Batch", **terms), [clip.pk for clip in clips])


def response(text="hello there", language="other"):
    return assignments.Response(text, noise=False, difficulty=1, confidence=3, language=language)


def answer(worker, text="hello there", language="other"):
    return assignments.submit(assignments.claim(worker), response(text, language))


def upload(name, content=None):
    return SimpleUploadedFile(name, RECORDING.read_bytes() if content is None else content)


def body(response):
    return b"".join(response.streaming_content)


def rows_of(content, dialect="excel-tab"):
    return list(
        csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), dialect=dialect)
    )


def run_out(assignment):
    Assignment.objects.filter(pk=assignment.pk).update(expires_at=timezone.now())


def in_threads(work, arguments):
    def closing(argument):
        try:
            return work(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(closing, arguments))


def counters():
    """Each HIT's (wanted, places, answered), once they are known to agree with its assignments."""
    for hit in Hit.objects.all():
        statuses = list(hit.assignments.values_list("status", flat=True))
        assert hit.answered == statuses.count("submitted") + statuses.count("approved")
        assert hit.wanted == hit.places + hit.answered + statuses.count("claimed")
    return list(Hit.objects.order_by("pk").values_list("wanted", "places", "answered"))
