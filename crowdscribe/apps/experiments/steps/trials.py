"""Training and decoding many candidates side by side, as child jobs of an experiment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus.evidence import CLIPS_PER_JOB
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, load
from crowdscribe.apps.experiments.costs import stage_spans
from crowdscribe.apps.experiments.dataset import Sample, by_duration, capped_dev, thaw, write_json
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.splits import TRAIN
from crowdscribe.apps.experiments.steps import speech_jobs, text_jobs
from crowdscribe.apps.experiments.steps.training_text import Source, TrainingClip, clips_to_hear
from crowdscribe.apps.jobs.kinds import Call
from crowdscribe.apps.jobs.run import Run
from crowdscribe.text.normalise import spoken_words

SECONDS_PER_DECODING = 60


@dataclass
class Candidate:
    """One way to recognise speech: a model for everyone, or one for each speaker."""

    shared: ModelFiles
    by_speaker: dict[str, ModelFiles] = field(default_factory=dict)
    training_seconds: float = 0
    oov_rate: float | None = None

    def model_for(self, sample: Sample) -> ModelFiles:
        return self.by_speaker.get(sample.speaker, self.shared)


class Trials:
    def __init__(self, run: Run, experiment: Experiment) -> None:
        self.run, self.plan = run, experiment.plan
        self.dataset = thaw(experiment.data)
        self.dev = capped_dev(self.dataset.samples, self.plan)
        self.inputs = {"data": experiment.data, "plan": experiment.settings}
        self.unadapted = self.dataset.base
        self._spans = stage_spans(self.plan, self.dataset.samples)

    def gather(self, calls: Sequence[Call], stage: str, activity: str) -> list[Any]:
        return self.run.gather(calls, activity, self._spans[stage])

    def listen(self) -> None:
        names = [sample.name for sample in clips_to_hear(self.dataset, self.plan)]
        calls = [
            text_jobs.listen(data=self.inputs["data"], clips=group)
            for group in in_groups(names, CLIPS_PER_JOB)
        ]
        self.gather(calls, "listen", "Scoring the training answers")

    def adapt_language_model(self) -> dict[str, Any] | None:
        """Build one if the plan asks, or if the base has none. Later models all decode with it."""
        if self.plan.language_model == "base" and load(self.dataset.base).can_recognise:
            return None
        call = text_jobs.build_language_model(**self.inputs)
        [built] = self.gather([call], "language model", "Building the language model")
        self.unadapted = replace(self.dataset.base, words=built["file"])
        return dict(built)

    def train(
        self, wanted: Sequence[tuple[Source, str]], stage: str = "", activity: str = ""
    ) -> list[Candidate]:
        """A candidate for each pair of a source and a recipe."""
        speakers: list[str | None] = [None]
        if self.plan.per_speaker:
            speakers = [*sorted({sample.speaker for sample in self.dataset.part(TRAIN)})]
        jobs = [(index, speaker) for index in range(len(wanted)) for speaker in speakers]
        sources = [wanted[index][0]._replace(speaker=speaker) for index, speaker in jobs]
        fusing = text_jobs.write_training_clips(**self.inputs, sources=sources)
        [written] = self.gather([fusing], f"{stage}fuse", activity or "Fusing the training answers")
        to_train = [
            (*job, clips) for job, clips in zip(jobs, written, strict=True) if clips["file"]
        ]
        dev = {speaker: self._dev_clips(speaker) for speaker in speakers}
        calls = [
            speech_jobs.train(
                base=self.dataset.base.to_json(),
                clips=clips["file"],
                recipe=wanted[index][1],
                dev=dev[speaker],
            )
            for index, speaker, clips in to_train
        ]
        changes = self.gather(calls, f"{stage}train", activity or "Adapting the acoustic models")
        candidates = [Candidate(self.unadapted, oov_rate=0) for _ in wanted]
        for (index, speaker, clips), file in zip(to_train, changes, strict=True):
            candidate, model = candidates[index], replace(self.unadapted, changes=file)
            if speaker is None:
                candidate.shared = model
            else:
                candidate.by_speaker[speaker] = model
            candidate.training_seconds += clips["seconds"]
            # A running mean over the speakers, weighted by their audio.
            weight = clips["seconds"] / candidate.training_seconds
            rate = candidate.oov_rate or 0
            candidate.oov_rate = rate + weight * (clips["oov_rate"] - rate)
        return candidates

    def _dev_clips(self, speaker: str | None) -> str:
        """What priors are chosen on: the crowd's words, so that no gold shapes a model."""
        own = [sample for sample in self.dev if sample.speaker == speaker] or self.dev
        clips = [
            TrainingClip(s.sound, s.seconds, spoken_words(s.rover, self.plan.language)) for s in own
        ]
        return write_json(self.run.project, clips)

    def decode(
        self, wanted: Sequence[tuple[Candidate, Sequence[Sample]]], stage: str, activity: str
    ) -> list[dict[str, str]]:
        """For each pair, what the candidate hears in each of the clips."""
        jobs = []
        for index, (candidate, samples) in enumerate(wanted):
            by_model = defaultdict(list)
            for sample in samples:
                by_model[candidate.model_for(sample)].append(sample)
            for model, own in by_model.items():
                jobs += [(index, model, run) for run in by_duration(own, SECONDS_PER_DECODING)]
        calls = [
            speech_jobs.decode(parts=model.to_json(), sounds=[sample.sound for sample in run])
            for _, model, run in jobs
        ]
        heard: list[dict[str, str]] = [{} for _ in wanted]
        for (index, _, run), texts in zip(jobs, self.gather(calls, stage, activity), strict=True):
            heard[index].update(zip((sample.name for sample in run), texts, strict=True))
        return heard
