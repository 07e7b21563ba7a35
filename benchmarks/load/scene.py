"""Work for a crowd: a batch of the paper's size, in recordings. This runs inside the site."""

import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File

from benchmarks.load.corpus import CLIPS, EACH
from benchmarks.load.timing import analyse
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.corpus.models import Clip, Cutting, Draft, Recording
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.hits.batches.lifecycle import launch
from crowdscribe.apps.hits.models import Assignment, Batch, Hit
from crowdscribe.apps.jobs.models import UNFINISHED, Job
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from testkit.people import signed_in_transcribers
from testkit.services import wait_until
from testkit.site import RECORDING, SENTENCES

CLIPS_A_RECORDING = 200
PAUSE = 0.5  # seconds between clips


def spoken_clips(project: Project, count: int) -> list[int]:
    """Each is one spoken sentence, at a time of its own, so that each needs its own playback."""
    start, end = (float(SENTENCES[0][edge]) for edge in ("start", "end"))
    samples = read_samples(RECORDING)[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)]
    sound, seconds = store_samples(project, samples), len(samples) / SAMPLE_RATE
    clips = []
    for number, group in enumerate(in_groups(range(count), CLIPS_A_RECORDING)):
        starts = [number / 1000 + place * (seconds + PAUSE) for place in range(len(group))]
        recording = project.recordings.create(
            name=f"fresh-{number}", cutting=Cutting.PAUSES, seconds=starts[-1] + seconds
        )
        common = {"project": project, "recording": recording, "audio": sound, "language": "en"}
        clips += [
            Clip(name=f"fresh-{clip}", start=at, end=at + seconds, **common)
            for clip, at in zip(group, starts, strict=True)
        ]
    return [clip.pk for clip in Clip.objects.bulk_create(clips, 2000)]


def fresh_batch(people: int) -> dict[str, Any]:
    """Beside the answered clips. It is scattered, as a batch for the public is."""
    project = Project.objects.get(slug="load")
    remove_fresh_batch()
    terms = {"assignments_per_hit": EACH, "answer_budget": EACH * CLIPS}
    batch = Batch(project=project, name="Fresh", scatter=Batch.Scatter.EVERYONE, **terms)
    launch(batch, spoken_clips(project, CLIPS))
    analyse()
    return {"sessions": signed_in_transcribers(project, people), "text": SENTENCES[0]["text"]}


def remove_fresh_batch() -> None:
    """With the jobs, files and talks of an earlier run."""
    project = Project.objects.get(slug="load")
    Job.objects.filter(status__in=UNFINISHED).delete()
    Assignment.objects.filter(batch__name="Fresh").delete()
    Hit.objects.filter(batch__name="Fresh").delete()
    Batch.objects.filter(name="Fresh").delete()
    Clip.objects.filter(name__startswith="fresh-").only("pk").delete()
    Recording.objects.filter(name__startswith="fresh-").delete()
    Project.objects.filter(slug="talks").delete()
    project.cached_results.all().delete()
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
    shutil.rmtree(settings.DATA_DIR / "broker", ignore_errors=True)


def start_drafting(paths: list[str]) -> None:
    """Upload talks to the running site, and return once its model has drafted a clip."""
    settings.JOBS_INLINE = False
    project = Project.objects.create(name="Talks", slug="talks")
    for path in map(Path, paths):
        with path.open("rb") as file:
            add_recording(project, File(file, path.name), Cutting.PAUSES)
    wait_until(Draft.objects.filter(clip__project=project).exists, "a first draft", 900)


def drafted(since: float, until: float) -> tuple[float, float]:
    """Seconds of the talks that were drafted in this time, and that were still to be."""
    clips = Clip.objects.filter(project__slug="talks")
    by_start, by_end = (
        sum(clip.seconds for clip in clips.filter(draft__created_at__lte=moment))
        for moment in (datetime.fromtimestamp(each, UTC) for each in (since, until))
    )
    return by_end - by_start, sum(clip.seconds for clip in clips) - by_end
