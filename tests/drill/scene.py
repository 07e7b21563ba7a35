"""What the drill's site holds at the start. This runs inside the site."""

from django.core.files import File

from crowdscribe.accounts.membership import create_project
from crowdscribe.accounts.models import Project
from crowdscribe.adaptation import experiments
from crowdscribe.adaptation.plan import Plan, System
from crowdscribe.corpus.clip_audio import load_samples, store_samples
from crowdscribe.corpus.models import Cutting
from crowdscribe.corpus.recordings import add_recording
from crowdscribe.hits.batches import launch
from crowdscribe.hits.models import Batch
from tests.drill.material import MATERIAL
from tests.stack.people import signed_in_transcribers

TRANSCRIBERS, COPIES, EACH = 6, 3, 3


def set_up():
    """Queues an experiment and a cutting, and launches a batch."""
    study = Project.objects.get(slug="study")
    plan = Plan([System("rover", "per-phone"), System("best", "best")])
    experiments.start(study, "Under fire", plan, None)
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
