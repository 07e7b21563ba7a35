"""A round's steps on the model queue. Each works for a turn, and then lets drafting have one."""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any, cast

from django.core.files.storage import default_storage

from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.common.storage import read_file, write_file
from crowdscribe.apps.consensus import likelihoods
from crowdscribe.apps.consensus.evidence import by_clip
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.drafts.turns import for_a_turn, turn_after, warmed_up
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.corpus.speech_models.neural_folders import store_adapted
from crowdscribe.apps.corpus.speech_models.recognition import MAX_DECODED_SECONDS
from crowdscribe.apps.corpus.speech_models.unpacked import unpacked
from crowdscribe.apps.experiments.dataset import Sample, read_json, thaw, write_json
from crowdscribe.apps.experiments.fine_tuning.scratch import a_turn_of, checkpoint_name, kept_sound
from crowdscribe.apps.experiments.models import Experiment
from crowdscribe.apps.experiments.splits import TRAIN
from crowdscribe.apps.experiments.steps.training_text import TrainingClip
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.held_out import verdict_on
from crowdscribe.engines.interface import FineTuner, Progress, Training, Utterance
from crowdscribe.engines.neural.adapter import ADAPTER
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.streams import recognise_recording
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.drafts.likelihoods import measure_likelihoods
from crowdscribe.text.plurals import quantity

LEAST_TURN = 20  # seconds. A turn of training ends by writing a large checkpoint.
_CLIPS_AT_ONCE = 8
_LISTENING_SHARE = 0.2  # of a training
_SECONDS_BETWEEN_PLOTS = 2
_LOSSES_PLOTTED = 24


@job_kind("adaptation.find_base", Queue.MODEL)
def find_base(run: Run, by: dict[str, Any]) -> Any:
    return Drafter(**by).neural_files(run).to_json()


def _drafter(experiment: Experiment) -> Drafter:
    return Drafter("", experiment.plan.language, experiment.base)


def _base(run: Run, experiment: Experiment) -> NeuralModel:
    return cast(NeuralModel, _drafter(experiment).model(run))


def _loaded(base: NeuralModel) -> tuple[FineTuner, float]:
    """With the length of the turn that loading it was worth."""
    started = time.monotonic()
    trainer = base.trainer()
    return trainer, turn_after(time.monotonic() - started, LEAST_TURN)


@job_kind("adaptation.draft_training_clips", Queue.MODEL)
def draft_training_clips(run: Run, experiment_id: int) -> str:
    """A file of the base's drafts, each with its likelihoods of the clip's answers."""
    with a_turn_of(run, experiment_id) as experiment:
        dataset, base = thaw(experiment.data), _base(run, experiment)
        revision, answers = _drafter(experiment).pinned(run).revision, by_clip(dataset.answers)
        samples = {
            sample.name: sample
            for sample in dataset.part(TRAIN)
            if sample.name in answers or "drafts" in dict(experiment.plan.systems)
        }
        keys = {
            name: content_key(
                "draft", base.fingerprint, one.sound, likelihoods.key_of(answers.get(name, []))
            )
            for name, one in samples.items()
        }
        known = cached_results(run.project, keys.values())
        left = [name for name, key in keys.items() if key not in known]
        for name in for_a_turn(left, warmed_up(base.recogniser())) if left else []:
            known[keys[name]] = _drafted(base, revision, samples[name], answers.get(name, []))
            with run.writing():
                cache_results(run.project, {keys[name]: known[keys[name]]})
        if (done := sum(key in known for key in keys.values())) < len(keys):
            run.give_way(done / len(keys))
        return write_json(run.project, {name: known[key] for name, key in keys.items()})


def _drafted(
    base: NeuralModel, revision: str, sample: Sample, answers: Sequence[Answer]
) -> list[Any]:
    """The project has often made the very same draft already."""
    same = {"revision": revision, "language": base.language, "glossary": "", "file_name": ""}
    stored = Draft.objects.filter(clip=sample.id, clip__audio=sample.sound, **same).first()
    if stored and (not answers or stored.likelihoods_key == likelihoods.key_of(answers)):
        return [stored.detail, stored.likelihoods if answers else {}]
    sound = load_samples(sample.sound)
    draft = draft_of(recognise_recording(base.recogniser(), [sound], MAX_DECODED_SECONDS + 1))
    texts = [answer.text for answer in answers]
    scores = measure_likelihoods(draft, texts, base.aligner(sound), base.language) if texts else {}
    return [draft.to_json(), scores]


@job_kind("adaptation.fine_tune", Queue.MODEL)
def fine_tune(
    run: Run, experiment_id: int, plot: str, train: str, dev: str, judge: str
) -> dict[str, Any]:
    """Its `changes` are empty unless dev finds the model better. `plot` names its curves."""
    with a_turn_of(run, experiment_id) as experiment:
        base = _base(run, experiment)
        key = content_key("fine-tuning", base.fingerprint, base.name, train, dev, judge)
        known = cached_results(run.project, [key]).get(key)
        if known and (not known["changes"] or default_storage.exists(known["changes"])):
            _plot(run, experiment, plot, known["curves"])
            return dict(known)
        (trainer, seconds), checkpoint = _loaded(base), checkpoint_name(experiment, key)
        clips = _utterances(experiment, train)
        saved = read_file(checkpoint) if default_storage.exists(checkpoint) else None
        training = trainer.training(clips, _utterances(experiment, dev), saved)
        _take_a_turn(run, experiment, plot, training, seconds, checkpoint)
        tuned = training.result()
        note = f"It was trained on {quantity(len(clips), 'clip')}. {verdict_on(tuned, judge)}"
        changes = store_adapted(run.project, base, tuned.adapter, note) if tuned.improved else ""
        outcome = {
            "changes": changes,
            "dev_wer": 100 * sum(tuned.errors) / max(sum(tuned.words), 1),
            "left_out": tuned.left_out,
            "curves": experiment.training.get(plot, {}),
        }
        with run.writing():
            run.project.cached_results.update_or_create(key=key, defaults={"value": outcome})
        default_storage.delete(checkpoint)
        return outcome


def _utterances(experiment: Experiment, file: str) -> list[Utterance]:
    clips = (TrainingClip(*clip) for clip in read_json(file))
    return [Utterance(kept_sound(experiment, c.sound), c.words, c.confidences) for c in clips]


def _take_a_turn(
    run: Run, experiment: Experiment, plot: str, training: Training, seconds: float, checkpoint: str
) -> None:
    """It returns only once the training has ended."""
    until, plotted, share = time.monotonic() + seconds, 0.0, run.job.progress
    curves = experiment.training.get(plot, {})
    for progress in training.run():
        share, curves = max(share, _share_done(progress)), _curves(progress)
        run.report(share, progress.stage)
        is_over = time.monotonic() >= until
        if is_over or time.monotonic() - plotted >= _SECONDS_BETWEEN_PLOTS:
            plotted = time.monotonic()
            _plot(run, experiment, plot, curves)
        if is_over:
            write_file(checkpoint, training.checkpoint())
            run.give_way(share)
    _plot(run, experiment, plot, curves)


def _share_done(progress: Progress) -> float:
    share = progress.done / max(progress.total, 1)
    if progress.stage == "Training":
        return _LISTENING_SHARE + (1 - _LISTENING_SHARE) * share
    return _LISTENING_SHARE * share if progress.stage == "Listening" else 0


def _curves(progress: Progress) -> dict[str, list[Any]]:
    """One step's loss is mostly noise, so each point is the mean of a run of steps."""
    losses, size = progress.losses, len(progress.losses) // _LOSSES_PLOTTED + 1
    return {
        "losses": [
            [min(at + size, len(losses)), round(fmean(losses[at : at + size]), 4)]
            for at in range(0, len(losses), size)
        ],
        "checks": [[check.step, round(100 * check.wer, 2)] for check in progress.checks],
    }


def _plot(run: Run, experiment: Experiment, plot: str, curves: dict[str, Any]) -> None:
    if plot:
        experiment.training[plot] = curves
        with run.writing():
            experiment.save(update_fields=["training"])


@job_kind("adaptation.transcribe", Queue.MODEL)
def transcribe(run: Run, experiment_id: int, changes: str, sounds: list[str]) -> list[str]:
    with a_turn_of(run, experiment_id) as experiment:
        base, files = _base(run, experiment), experiment.base_files
        keys = {
            one: content_key("tuned decoding", base.fingerprint, changes, one) for one in sounds
        }
        texts = cached_results(run.project, keys.values())
        if left := [sound for sound, key in keys.items() if key not in texts]:
            trainer, seconds = _loaded(base)
            is_base = changes == files.changes
            adapter = None if is_base else (unpacked(changes) / ADAPTER).read_bytes()
            for group in for_a_turn(in_groups(left, _CLIPS_AT_ONCE), seconds):
                heard = trainer.transcribe([kept_sound(experiment, one) for one in group], adapter)
                texts |= (new := dict(zip(map(keys.__getitem__, group), heard, strict=True)))
                with run.writing():
                    cache_results(run.project, new)
        if len(texts) < len(keys):
            run.give_way(len(texts) / len(keys))
        return [texts[keys[sound]] for sound in sounds]
