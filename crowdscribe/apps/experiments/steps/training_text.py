"""The training clips' transcripts, fused afresh from the training answers alone.

The project's stored consensus will not do: its worker skills were learned from gold, and from
the dev and test clips too.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.consensus.evidence import by_clip, measured
from crowdscribe.apps.experiments.dataset import Dataset, Sample
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.experiments.splits import DEV, TRAIN, seeded_place
from crowdscribe.errors import InputError
from crowdscribe.fusion.align.clips import AlignedClips, align_clips
from crowdscribe.fusion.consensus import Consensus, Word
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips, fuse_texts
from crowdscribe.fusion.settings import Settings
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.workers.history import History
from crowdscribe.text.metrics.scoring import score
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.tags import has_gap


class Source(NamedTuple):
    """Which transcripts, and which of the training clips."""

    transcripts: str
    alpha: float
    beta: float
    with_confidence: bool = False
    speaker: str | None = None
    share: float = 1


class TrainingClip(NamedTuple):
    """One clip to adapt on."""

    sound: str
    seconds: float
    words: list[str]
    confidences: list[float] | None = None


def clips_to_hear(dataset: Dataset, plan: Plan) -> list[Sample]:
    tuning = [s for s in dataset.part(DEV) if s.gold is not None] if plan.tuning == "gold" else []
    return dataset.part(TRAIN) + tuning


class TrainingText:
    def __init__(self, project: Project, dataset: Dataset, plan: Plan) -> None:
        self.project, self.dataset, self.plan = project, dataset, plan
        self.samples = dataset.part(TRAIN)
        self.answers = dataset.answers_to(self.samples)
        self._fused: dict[Settings, dict[str, Consensus]] = {}

    @cached_property
    def _evidence(self) -> dict[str, Evidence]:
        return measured(self.project, self.dataset.evidence_inputs(self.samples))

    @cached_property
    def _aligned(self) -> AlignedClips:
        return align_clips(self.answers, self.plan.language)

    @cached_property
    def _history(self) -> History:
        return learn_history(self._aligned, self.plan.language, self._evidence)

    def consensus(self, method: str, **changes: float) -> dict[str, Consensus]:
        settings = replace(self.dataset.fusion, method=method, **changes)  # type: ignore[arg-type]
        if settings not in self._fused:
            fused = fuse_clips(self._aligned, settings, self._history, self._evidence)
            self._fused = {settings: fused}  # Only the last: a sweep would fill the memory.
        return self._fused[settings]

    @cached_property
    def _confident(self) -> list[Sample]:
        """Those with no gap, which would teach a model to skip speech, and confident enough."""
        least = self.plan.least_confidence
        if not least and not any(has_gap(text) for text in self._all_typed()):
            return self.samples
        best = self.consensus("best")
        texts = (
            best[s.name].readable if s.correction is None else s.correction for s in self.samples
        )
        whole = [s for s, text in zip(self.samples, texts, strict=True) if not has_gap(text)]
        if not whole:
            raise InputError("Every training clip has a gap, such as [inaudible].")
        kept = [s for s in whole if s.correction is not None or best[s.name].confidence >= least]
        if not kept:
            raise InputError(f"No training clip has a confidence of {least} or more.")
        return kept

    def _all_typed(self) -> list[str]:
        return [answer.text for answer in self.answers] + [s.correction or "" for s in self.samples]

    def clips(self, source: Source) -> list[TrainingClip]:
        samples = [s for s in self._confident if source.speaker in (None, s.speaker)]
        samples = samples[: max(round(len(samples) * source.share), 1)]
        if source.transcripts in ("gold", "random"):
            typed = self._typed(source.transcripts, samples)
            return [
                TrainingClip(s.sound, s.seconds, spoken_words(typed[s.name], self.plan.language))
                for s in samples
                if s.name in typed and not has_gap(typed[s.name])
            ]
        fused = self.consensus(source.transcripts, alpha=source.alpha, beta=source.beta)
        clips = []
        for sample in samples:
            one = fused[sample.name]
            if one.has_gap and source.transcripts != "best":
                continue
            words = self._corrected(sample, one) if source.transcripts == "best" else one.words
            confidences = [round(word.confidence, 3) for word in words]
            clips.append(
                TrainingClip(
                    sample.sound,
                    sample.seconds,
                    [word.text for word in words],
                    confidences if source.with_confidence else None,
                )
            )
        return clips

    def _corrected(self, sample: Sample, best: Consensus) -> list[Word]:
        if sample.correction is None:
            return best.words
        return [Word(word, 1.0) for word in spoken_words(sample.correction, self.plan.language)]

    def _typed(self, transcripts: str, samples: Sequence[Sample]) -> dict[str, str]:
        if transcripts == "gold":
            return {sample.name: sample.gold for sample in samples if sample.gold is not None}
        return {
            clip: min(own, key=lambda a: seeded_place(self.plan.seed, f"{clip} {a.worker}")).text
            for clip, own in by_clip(self.answers).items()
        }

    def sentences(self) -> list[list[str]]:
        """The language model's text: every raw answer as in the paper, or else the consensus."""
        if self.plan.language_model == "paper":
            return [spoken_words(answer.text, self.plan.language) for answer in self.answers]
        best = self.consensus("best")
        return [[word.text for word in self._corrected(s, best[s.name])] for s in self.samples]

    def gold_wers(self, points: Sequence[Sequence[float]]) -> list[float]:
        """Weighted ROVER's WER on the dev clips that have gold, at each (alpha, beta)."""
        gold = {s.name: s.gold for s in self.dataset.part(DEV) if s.gold is not None}
        samples = [sample for sample in self.dataset.part(DEV) if sample.name in gold]
        aligned = align_clips(self.dataset.answers_to(samples), self.plan.language)
        evidence = measured(self.project, self.dataset.evidence_inputs(samples))
        wers = []
        for alpha, beta in points:
            settings = replace(self.dataset.fusion, method="weighted", alpha=alpha, beta=beta)
            fused = fuse_texts(aligned, settings, self._history, evidence)
            wers.append(score(gold, fused, self.plan.language).wer)
        return wers
