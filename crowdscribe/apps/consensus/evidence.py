"""How well a clip's answers fit its audio. This is the costly score, so it is cached."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import stored_audio
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, load
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.apps.jobs.run import Run
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.sound.evidence import EVIDENCE_VERSION, Evidence
from crowdscribe.fusion.sound.measuring import measure_evidence
from crowdscribe.text.languages import commonest_language

CLIPS_PER_JOB = 40


@dataclass(frozen=True)
class EvidenceInputs:
    """Everything that one clip's evidence depends on."""

    clip: str
    sound: str
    model: ModelFiles
    answers: Sequence[Answer]

    @cached_property
    def key(self) -> str:
        texts = sorted((answer.worker, answer.text) for answer in self.answers)
        return content_key("evidence", EVIDENCE_VERSION, self.model.key, self.sound, texts)


def by_clip(answers: Iterable[Answer]) -> dict[str, list[Answer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[answer.clip].append(answer)
    return dict(groups)


def evidence_inputs(
    answers: Iterable[Answer],
    sounds: Mapping[str, str],
    models: Mapping[str, ModelFiles],
    language: str,
) -> list[EvidenceInputs]:
    """One for each clip that has audio, and a model for the language that its answers mark."""
    found = []
    for clip, own in by_clip(answers).items():
        model = models.get(commonest_language((answer.language for answer in own), language))
        if model and sounds.get(clip):
            found.append(EvidenceInputs(clip, sounds[clip], model, own))
    return found


def unmeasured(project: Project, wanted: Sequence[EvidenceInputs]) -> list[EvidenceInputs]:
    known = cached_results(project, (inputs.key for inputs in wanted))
    return [inputs for inputs in wanted if inputs.key not in known]


def measure(run: Run, wanted: Sequence[EvidenceInputs]) -> None:
    missing = unmeasured(run.project, wanted)
    for done, inputs in enumerate(missing):
        run.report(done / len(missing))
        model = load(inputs.model)
        in_use = run.project.clips.filter(name=inputs.clip)
        try:
            evidence = measure_evidence(
                inputs.answers, stored_audio(inputs.sound), model, model.language
            )
        except FileNotFoundError:
            if in_use.exists():
                raise
            continue  # Its recording has just been deleted.
        if in_use.exists():
            cache_results(run.project, {inputs.key: evidence.to_json()})


def measured(project: Project, wanted: Sequence[EvidenceInputs]) -> dict[str, Evidence]:
    known = cached_results(project, (inputs.key for inputs in wanted))
    return {h.clip: Evidence.from_json(known[h.key]) for h in wanted if h.key in known}
