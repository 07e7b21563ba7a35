"""What the drill's site holds at the start. This runs inside the site."""

from django.core.files import File

from crowdscribe.apps.accounts.membership import create_project
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import load_samples, store_samples
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.plan import Plan, System
from crowdscribe.apps.hits.batches.lifecycle import launch
from crowdscribe.apps.hits.models import Batch
from testkit.people import signed_in_transcribers
from tests.drill.material import MATERIAL

TRANSCRIBERS, COPIES, EACH = 6, 3, 3


def set_up():
    """Queues an experiment and a cutting, and launches a batch."""
    study = Project.objects.get(slug="study")
    plan = Plan([System("rover", "per-phone"), System("best", "best")])
    lifecycle.start(study, "Under fire", plan, None)
    with (MATERIAL / "garden-1.opus").open("rb") as file:
        add_recording(study, File(file), Cutting.PAUSES)
    project = create_project(Project(name="Crowd"), None)
    for clip in study.clips.order_by("name"):
        sound = store_samples(project, load_samples(clip.audio.name))
        for copy in range(COPIES):
            name = f"{clip.name}-{copy}"
            project.clips.create(name=name, language="en", end=clip.seconds, audio=sound)
    clips = list(project.clips.values_list("pk", flat=True))
    wanted = EACH * len(clips)
    terms = {"assignments_per_hit": EACH, "answer_budget": wanted, "auto_approve_hours": 0}
    launch(Batch(project=project, name="Under fire", **terms), clips)
    return {"wanted": wanted, "sessions": signed_in_transcribers(project, TRANSCRIBERS)}
