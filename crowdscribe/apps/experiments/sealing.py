"""An experiment that ran before something was hidden or deleted still holds it."""

from crowdscribe.apps.corpus.clip_audio import HAS_HIDDEN
from crowdscribe.apps.experiments.dataset import thaw
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.privacy.rules import Rules, hides_anything
from crowdscribe.errors import InputError

SEALED = (
    "This experiment ran before something in its clips was hidden. Only requesters can read it, "
    "and its data and models cannot be downloaded. A new one leaves those clips out."
)


def is_sealed(experiment: Experiment) -> bool:
    """Worked out each time, so that showing something again opens it again."""
    project = experiment.project
    if not (experiment.data and hides_anything(project)):
        return False
    samples, rules = thaw(experiment.data).samples, Rules.of(project)
    open_clips = set(project.clips.exclude(HAS_HIDDEN).values_list("pk", "name"))
    changed = any((sample.id, sample.name) not in open_clips for sample in samples)
    return changed or any(map(rules.is_in_label, {sample.speaker for sample in samples}))


def check_unsealed(experiment: Experiment) -> None:
    if is_sealed(experiment):
        raise InputError(SEALED)


def require_audio(experiment: Experiment) -> None:
    """Its frozen data names each clip's sound, and holds no copy of it."""
    present = set(experiment.project.clips.values_list("audio", flat=True))
    samples = thaw(experiment.data).samples
    if gone := sum(sample.sound not in present for sample in samples):
        raise InputError(
            f"The audio of {gone:,} of this experiment's {len(samples):,} clips has been deleted, "
            "so it cannot run on the same data. Start a new one on what is left."
        )
