"""An experiment's exact data, frozen in one file so that it can be resumed and repeated."""

import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeVar

from django.db.models import F, QuerySet

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.storage import read_file, write_file
from crowdscribe.apps.consensus.evidence import EvidenceInputs, evidence_inputs
from crowdscribe.apps.consensus.models import FusionSettings
from crowdscribe.apps.consensus.store import answered_clips
from crowdscribe.apps.corpus.clip_audio import HAS_HIDDEN
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.corpus.speech_models.choice import base_models
from crowdscribe.apps.corpus.speech_models.recognition import MAX_DECODED_SECONDS
from crowdscribe.apps.corpus.speech_models.stored_files import NEURAL, ModelFiles
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.experiments.splits import DEV, TEST, TRAIN, seeded_place, split
from crowdscribe.apps.hits.counted_answers import BLIND, as_answers, counted
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.fusion.settings import Settings
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.words import join_words

CORRECTIONS, BLIND_ANSWERS = "people's corrections", "people's blind answers"


class Timed(Protocol):
    @property
    def seconds(self) -> float: ...


Piece = TypeVar("Piece", bound=Timed)


class Sample(NamedTuple):
    """One clip as the experiment saw it."""

    id: int
    name: str
    sound: str
    seconds: float
    speaker: str
    part: str
    gold: str | None
    rover: str = ""  # of held-out clips only
    correction: str | None = None  # a person's; with Sphinx, of training clips only
    # For fine-tuning:
    blind: str | None = None  # the best consensus of a held-out clip's blind answers
    reviewed: list[tuple[str, float]] | None = None  # a draft as people left it, with confidences

    @property
    def reference(self) -> str:
        texts = (self.gold, self.correction, self.blind)
        return next((text for text in texts if text is not None), self.rover)

    @property
    def judge(self) -> str:
        """What the reference is."""
        texts = {"gold": self.gold, CORRECTIONS: self.correction, BLIND_ANSWERS: self.blind}
        return next((name for name, text in texts.items() if text is not None), "plain ROVER")


@dataclass(frozen=True)
class Dataset:
    base: ModelFiles  # Sphinx's, which scores the answers; a bare neural one if there is none
    fusion: Settings
    samples: list[Sample]  # in seeded order, so that any first few are a fair draw
    answers: list[Answer]
    spent: float = 0  # on the project's answers and on recruiting, so far
    at_work: int | None = None  # the id of the fine-tuned model that was

    def part(self, part: str) -> list[Sample]:
        return [sample for sample in self.samples if sample.part == part]

    def answers_to(self, samples: Iterable[Sample]) -> list[Answer]:
        names = {sample.name for sample in samples}
        return [answer for answer in self.answers if answer.clip in names]

    def evidence_inputs(self, samples: Sequence[Sample]) -> list[EvidenceInputs]:
        """Always with the base model: one put to work may have been trained on test clips."""
        if self.base.engine == NEURAL:
            return []
        sounds = {sample.name: sample.sound for sample in samples}
        language = self.base.language
        return evidence_inputs(self.answers_to(samples), sounds, {language: self.base}, language)


def total_seconds(pieces: Iterable[Timed]) -> float:
    return sum(piece.seconds for piece in pieces)


def by_duration(pieces: Iterable[Piece], seconds: float) -> Iterator[list[Piece]]:
    """Runs of about this much audio."""
    run: list[Piece] = []
    length = 0.0
    for piece in pieces:
        run.append(piece)
        length += piece.seconds
        if length >= seconds:
            yield run
            run, length = [], 0
    if run:
        yield run


def capped_dev(samples: Iterable[Sample], plan: Plan) -> list[Sample]:
    return next(by_duration((s for s in samples if s.part == DEV), plan.dev_minutes * 60))


def chosen_clips(project: Project, plan: Plan) -> QuerySet[Clip]:
    """Those with blind answers: a review would put the machine's words into the references."""
    clips = answered_clips(project).filter(pk__in=counted(project).filter(BLIND).values("clip"))
    clips = within_plan(clips, plan)
    # After a recut, the old clip and the new could put the same speech in train and in test.
    return clips.exclude(pk__in=clips.filter(stands_for__isnull=False).values("stands_for"))


def within_plan(clips: QuerySet[Clip], plan: Plan) -> QuerySet[Clip]:
    clips = clips.filter(language=plan.language).exclude(audio="").exclude(HAS_HIDDEN)
    clips = clips.filter(end__lte=F("start") + MAX_DECODED_SECONDS)
    if plan.recordings:
        clips = clips.filter(recording__name__in=plan.recordings)
    if plan.speakers:
        clips = clips.filter(speaker__name__in=plan.speakers)
    return clips


def split_samples(project: Project, plan: Plan) -> list[Sample]:
    """The plan's clips in their parts. Raises if the plan cannot be carried out on them."""
    if plan.language not in base_models(project):
        raise InputError(
            f"There is no speech model for {language_name(plan.language)}. Register one first."
        )
    rows = chosen_clips(project, plan).values_list(
        "pk", "name", "audio", "start", "end", "speaker__name", "recording__name", "gold"
    )
    samples = [
        # Where nobody is named, a recording is the best guess at one voice.
        Sample(pk, name, sound, end - start, speaker or recording or "", TRAIN, gold)
        for pk, name, sound, start, end, speaker, recording, gold in rows
    ]
    by_speaker = plan.split_by == "speaker"
    groups = {sample.name: sample.speaker if by_speaker else sample.name for sample in samples}
    parts = split(groups, plan.seed, plan.split_by)
    samples = [sample._replace(part=parts[sample.name]) for sample in samples]
    with_gold = {sample.part for sample in samples if sample.gold is not None}
    if TRAIN not in with_gold and any(system.transcripts == "gold" for system in plan.systems):
        raise InputError("No training clip has gold, so there is none to adapt on.")
    if DEV not in with_gold and plan.tuning == "gold":
        raise InputError("No dev clip has gold, so there is none to tune against.")
    return sorted(samples, key=lambda sample: seeded_place(plan.seed + 1, sample.name))


def freeze(project: Project, plan: Plan) -> str:
    """Write the plan's data as it is now, and return the file's name."""
    samples = split_samples(project, plan)
    parts = {sample.name: sample.part for sample in samples}
    stored = as_answers(counted(project).filter(BLIND, clip__in=chosen_clips(project, plan)))
    answers = sorted((a for a in stored if a.clip in parts), key=lambda a: (a.clip, a.worker))
    held_out = [answer for answer in answers if parts[answer.clip] != TRAIN]
    rover = fuse_clips(held_out, Settings(method="rover", language=plan.language))
    corrected = chosen_clips(project, plan).filter(consensus__corrected=True)
    corrections = dict(corrected.values_list("name", "consensus__readable"))
    samples = [
        sample._replace(
            correction=corrections.get(sample.name) if sample.part == TRAIN else None,
            gold=sample.gold and join_words(spoken_words(sample.gold, plan.language, tags=True)),
            rover=rover[sample.name].text if sample.name in rover else "",
        )
        for sample in samples
    ]
    return write_dataset(project, plan, samples, answers)


def write_dataset(
    project: Project, plan: Plan, samples: list[Sample], answers: list[Answer], **more: Any
) -> str:
    for part in (DEV, TEST):
        if not any(sample.reference for sample in samples if sample.part == part):
            raise InputError(f"Nothing is said in the {part} clips. Add clips, or change the seed.")
    fusion = asdict(FusionSettings.of(project).resolved()) | {"language": plan.language}
    content = {
        "base": base_models(project)
        .get(plan.language, ModelFiles(NEURAL, plan.language))
        .to_json(),
        "fusion": fusion,
        "samples": [sample._asdict() for sample in samples],
        "answers": [asdict(answer) for answer in answers],
    }
    return write_json(project, content | more)


@lru_cache(maxsize=1)
def thaw(name: str) -> Dataset:
    content = read_json(name)
    return Dataset(
        base=ModelFiles.from_json(content["base"]),
        fusion=Settings(**content["fusion"]),
        samples=[Sample(**sample) for sample in content["samples"]],
        answers=[Answer(**answer) for answer in content["answers"]],
        spent=content.get("spent", 0),
        at_work=content.get("at_work"),
    )


def write_json(project: Project, content: Any) -> str:
    text = json.dumps(content).encode()
    name = project.file_name("experiments", f"{hashlib.sha256(text).hexdigest()}.json.gz")
    return write_file(name, gzip.compress(text, compresslevel=1, mtime=0))


def read_json(name: str) -> Any:
    return json.loads(gzip.decompress(read_file(name)))
