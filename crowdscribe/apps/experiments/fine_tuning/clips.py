"""A round's clips, in parts that agree with every earlier round's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Q

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.drafts.choice import base_to_tune, tuned_at_work
from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.apps.experiments.dataset import (
    Sample,
    chosen_clips,
    read_json,
    within_plan,
    write_dataset,
)
from crowdscribe.apps.experiments.plan import Plan
from crowdscribe.apps.experiments.splits import DEV, TEST, TRAIN, extend_split, seeded_place
from crowdscribe.apps.hits.counted_answers import BLIND, as_answers, counted
from crowdscribe.apps.spending.gains import spent_in_all
from crowdscribe.apps.spending.standings import audible
from crowdscribe.errors import InputError
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.settings import Settings
from crowdscribe.text.tags import has_gap

_KNOWN = Q(gold__isnull=False) | Q(consensus__corrected=True)
_LEAST_SHARED = 0.1  # seconds, in which no word fits


def required_base(project: Project, language: str) -> Drafter:
    if base := base_to_tune(project, language):
        return base
    raise InputError(
        f"No neural model drafts {language_name(language)} here, so there is none to fine-tune. "
        "Choose one under Models, or use a preset for Sphinx."
    )


def earlier_data(project: Project) -> set[str]:
    frozen = project.experiments.exclude(data="").only("project", "settings", "data")
    return {experiment.data for experiment in frozen if experiment.plan.is_neural}


def round_samples(project: Project, plan: Plan) -> list[Sample]:
    """Raises if the plan cannot be carried out on them."""
    required_base(project, plan.language)
    blind = chosen_clips(project, plan)
    usable = _KNOWN | Q(pk__in=blind.values("pk")) | Q(consensus__checked=True)
    rows = (
        within_plan(audible(project), plan)
        .filter(usable)
        .values_list(
            *("pk", "name", "audio", "start", "end", "speaker__name", "recording__name", "gold"),
            *("consensus__readable", "consensus__corrected", "consensus__confidence"),
        )
    )
    samples, doubtful = [], set()
    for pk, name, sound, start, end, speaker, recording, gold, text, corrected, confidence in rows:
        if not (has_gap(gold or "") or has_gap(text or "")):
            sample = Sample(pk, name, sound, end - start, speaker or recording or "", TRAIN, gold)
            samples.append(sample._replace(correction=text if corrected else None))
            if not corrected and confidence is not None and confidence < plan.least_confidence:
                doubtful.add(pk)
    parts = _parts(project, plan, samples, set(blind.values_list("pk", flat=True)))
    samples = [one._replace(part=parts[one.name]) for one in samples if one.name in parts]
    if len({sample.part for sample in samples}) < len((TRAIN, DEV, TEST)):
        raise InputError(
            f"Fine-tuning needs at least 3 {plan.split_by}s with audio, for train, dev and test. "
            "Dev and test need gold, a correction or blind answers, which an audit buys; "
            "and a clip keeps the part that an earlier round gave it."
        )
    samples = [one for one in samples if one.part != TRAIN or one.id not in doubtful]
    if not (train := [sample for sample in samples if sample.part == TRAIN]):
        raise InputError(f"No training clip has a confidence of {plan.least_confidence} or more.")
    if [one.transcripts for one in plan.systems] == ["gold"] and not any(s.gold for s in train):
        raise InputError("No training clip has gold, so there is none to adapt on.")
    return sorted(samples, key=lambda sample: seeded_place(plan.seed + 1, sample.name))


def _parts(
    project: Project, plan: Plan, samples: Sequence[Sample], blind: set[int]
) -> dict[str, str]:
    before, by_speaker = _earlier_parts(project, samples), plan.split_by == "speaker"
    # One that was joined from a training clip and a held-out one can be neither.
    samples = [sample for sample in samples if len(before[sample.sound]) < 2]
    groups = {sample.name: sample.speaker if by_speaker else sample.sound for sample in samples}
    earlier: dict[str, str] = {}
    for sample in samples:
        for part in before[sample.sound]:
            if earlier.setdefault(groups[sample.name], part) != part:
                raise InputError(
                    "An earlier round has one speaker's clips in several parts, and clips keep "
                    "their parts. Split by clip, or delete the earlier rounds."
                )
    judges = {
        one.name
        for one in samples
        if one.id in blind or one.gold is not None or one.correction is not None
    }
    return extend_split(groups, judges, earlier, plan.seed)


def _earlier_parts(project: Project, samples: Sequence[Sample]) -> defaultdict[str, set[str]]:
    """By sound. Speech keeps its part when it is uploaded again, or cut anew."""
    by_sound, by_id = defaultdict(set), defaultdict(set)
    for data in earlier_data(project):
        for sample in read_json(data)["samples"]:
            by_sound[sample["sound"]].add(sample["part"])
            by_id[sample["id"]].add(sample["part"])
    sounds = {sample.id: sample.sound for sample in samples}
    links = Clip.stands_for.through.objects.filter(from_clip__project=project)
    for new, old in links.values_list("from_clip", "to_clip"):
        if new in sounds:
            by_sound[sounds[new]] |= by_id[old]
    for old, new in _overlaps(project, {pk for pk in by_id if by_id[pk]}, set(sounds)):
        by_sound[sounds[new]] |= by_id[old]
    return by_sound


def _overlaps(project: Project, earlier: set[int], now: set[int]) -> Iterator[tuple[int, int]]:
    """Earlier clips, each with a new one that shares its speech, as after a cut was undone."""
    tracks = defaultdict(list)
    placed = project.clips.exclude(recording=None).order_by("start")
    for pk, *track, start, end in placed.values_list("pk", "recording", "channel", "start", "end"):
        if pk in earlier or pk in now:
            tracks[(*track,)].append((pk, start, end))
    for clips in tracks.values():
        under_way: list[tuple[int, float]] = []
        for pk, start, end in clips:
            under_way = [one for one in under_way if one[1] > start + _LEAST_SHARED]
            for other, _ in under_way:
                if (pk in earlier) != (other in earlier):
                    yield (pk, other) if pk in earlier else (other, pk)
            under_way.append((pk, end))


def freeze_round(project: Project, plan: Plan) -> str:
    """Write the plan's data as it is now, and return the file's name."""
    samples = round_samples(project, plan)
    parts = {sample.name: sample.part for sample in samples}
    stored = as_answers(counted(project).filter(BLIND, clip__in=chosen_clips(project, plan)))
    answers = sorted((a for a in stored if a.clip in parts), key=lambda a: (a.clip, a.worker))
    held_out = [answer for answer in answers if parts[answer.clip] != TRAIN]
    blind = Pipeline(held_out, Settings("best", plan.language)).consensuses() if held_out else {}
    reviewed = _reviewed(project, samples, {answer.clip for answer in answers})
    samples = [
        sample._replace(
            blind=blind[sample.name].readable if sample.name in blind else None,
            reviewed=reviewed.get(sample.id),
        )
        for sample in samples
    ]
    samples = [sample for sample in samples if not has_gap(sample.reference)]
    at_work = tuned_at_work(project, plan.language)
    spent = float(spent_in_all(project))
    return write_dataset(
        project, plan, samples, answers, spent=spent, at_work=at_work.pk if at_work else None
    )


def _reviewed(
    project: Project, samples: Sequence[Sample], typed_blind: set[str]
) -> dict[int, list[tuple[str, float]]]:
    """The stored consensus of training clips for which blind answers are not all that is known."""
    touched = set(counted(project).exclude(BLIND).values_list("clip", flat=True))
    touched.update(project.clips.filter(consensus__edit__isnull=False).values_list("pk", flat=True))
    wanted = [
        one.id
        for one in samples
        if one.part == TRAIN and (one.id in touched or one.name not in typed_blind)
    ]
    return {
        row.pk: [(word.text, round(word.confidence, 3)) for word in row.words()]
        for group in in_groups(wanted)
        for row in Consensus.objects.filter(pk__in=group, checked=True, corrected=False)
    }
