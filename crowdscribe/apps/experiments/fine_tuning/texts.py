"""What each system is fine-tuned on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.experiments.dataset import Dataset, read_json, thaw, total_seconds, write_json
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.experiments.steps.training_text import TrainingClip, TrainingText
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.consensus import Consensus, Word
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.tags import has_gap

WEIGHTED = ("weighted", "best")  # In these, a word counts as much as it is trusted.


class TuningText(TrainingText):
    """`drafts` are the base model's."""

    def __init__(
        self, project: Project, dataset: Dataset, plan: Plan, drafts: Mapping[str, Drafted]
    ) -> None:
        super().__init__(project, dataset, plan)
        self.drafts = drafts

    def tuning_clips(self, transcripts: str, share: float) -> list[TrainingClip]:
        words = self._words(transcripts)
        clips = [
            TrainingClip(
                sample.sound,
                sample.seconds,
                [word.text for word in own],
                [round(word.confidence, 3) for word in own] if transcripts in WEIGHTED else None,
            )
            for sample in self.samples
            if (own := words.get(sample.name))
        ]
        return clips[: max(round(len(clips) * share), 1)]

    def _words(self, transcripts: str) -> dict[str, list[Word]]:
        if transcripts == "best":
            return self._best
        if transcripts == "drafts":
            return self._sure({clip: one.draft.text for clip, one in self.drafts.items()})
        if transcripts in ("gold", "random"):
            return self._sure(self._typed(transcripts, self.samples))
        return _whole(self.consensus(transcripts)) if self.answers else {}

    @cached_property
    def _best(self) -> dict[str, list[Word]]:
        fused = {}
        if self.answers:
            drafts = {one.clip: self.drafts[one.clip] for one in self.answers}
            aligned = align_clips(self.answers, self.plan.language, drafts)
            history = learn_history(aligned, self.plan.language, self._evidence)
            settings = replace(self.dataset.fusion, method="best")
            fused = _whole(fuse_clips(aligned, settings, history, self._evidence))
        reviewed = {s.name: [Word(*one) for one in s.reviewed] for s in self.samples if s.reviewed}
        corrected = {s.name: s.correction for s in self.samples if s.correction is not None}
        return fused | reviewed | self._sure(corrected)

    def _sure(self, texts: Mapping[str, str]) -> dict[str, list[Word]]:
        return {
            clip: [Word(word, 1.0) for word in spoken_words(text, self.plan.language)]
            for clip, text in texts.items()
            if not has_gap(text)
        }


def _whole(fused: Mapping[str, Consensus]) -> dict[str, list[Word]]:
    return {clip: one.words for clip, one in fused.items() if not one.has_gap}


@job_kind("adaptation.write_tuning_clips", Queue.BULK)
def write_tuning_clips(
    run: Run, data: str, plan: dict[str, Any], drafts: str, wanted: Sequence[tuple[str, float]]
) -> list[dict[str, Any]]:
    """A file for each pair of transcripts and a share, or None if no clip has such a text."""
    settings = Plan.from_json(plan)
    drafted = {
        clip: Drafted(Draft.from_json(draft), settings.language, likelihoods)
        for clip, (draft, likelihoods) in (read_json(drafts) if drafts else {}).items()
    }
    text, written = TuningText(run.project, thaw(data), settings, drafted), []
    for done, (transcripts, share) in enumerate(wanted):
        run.report(done / len(wanted))
        clips = text.tuning_clips(transcripts, share)
        file = write_json(run.project, clips) if clips else None
        written.append({"file": file, "clips": len(clips), "seconds": total_seconds(clips)})
    return written
