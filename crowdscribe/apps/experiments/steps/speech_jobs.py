"""An experiment's steps that work on sound: statistics, estimation and decoding.

Chunks depend on the data alone and are added in order, so that any number of workers gives the
same model.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from django.core.files.storage import default_storage

from crowdscribe.apps.common.storage import read_file, write_file
from crowdscribe.apps.corpus.clip_audio import stored_audio
from crowdscribe.apps.corpus.speech_models.recognition import recognise
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, Parts, load, store_file
from crowdscribe.apps.experiments.dataset import by_duration, read_json
from crowdscribe.apps.experiments.steps.training_text import TrainingClip
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.engines.interface import SpeechModel, Utterance
from crowdscribe.engines.registry import engine_named

SECONDS_PER_CHUNK = 300


@lru_cache(maxsize=2)
def _chunks(clips: str) -> list[list[TrainingClip]]:
    return list(by_duration((TrainingClip(*clip) for clip in read_json(clips)), SECONDS_PER_CHUNK))


def _utterances(clips: str, chunk: int) -> Iterator[Utterance]:
    for clip in _chunks(clips)[chunk]:
        yield Utterance(stored_audio(clip.sound), clip.words, clip.confidences)


@job_kind("adaptation.accumulate_chunk", Queue.BULK)
def accumulate_chunk(run: Run, parts: Parts, clips: str, chunk: int) -> str:
    statistics = load(ModelFiles.from_json(parts)).trainer().accumulate(_utterances(clips, chunk))
    return write_file(run.project.file_name("statistics", str(run.job.pk)), statistics)


@job_kind("adaptation.train", Queue.LONG)
def train(run: Run, base: Parts, clips: str, recipe: str, dev: str) -> str:
    """Adapt the base model, and return the name of the file of changes."""
    start = ModelFiles.from_json(base)
    engine = engine_named(start.engine)
    passes, fits_band = engine.RECIPES[recipe]
    current = start = _fitted_to_band(run, start, clips) if fits_band else start
    for number, step in enumerate(passes):
        inputs = start.key, current.key, clips, step.name, dev if step.has_prior else None
        key = content_key("pass", engine.RECIPES_VERSION, *inputs)
        if not (changes := cached_results(run.project, [key]).get(key)):
            calls = [
                accumulate_chunk(parts=current.to_json(), clips=clips, chunk=chunk)
                for chunk in range(len(_chunks(clips)))
            ]
            files = run.gather(calls, span=(number / len(passes), (number + 1) / len(passes)))
            adapted = (
                load(start).trainer().estimate(step, map(read_file, files), _utterances(dev, 0))
            )
            changes = _store(run, start, adapted)
            cache_results(run.project, {key: changes})
            for file in files:
                default_storage.delete(file)
        current = replace(start, changes=changes)
    return current.changes


def _fitted_to_band(run: Run, base: ModelFiles, clips: str) -> ModelFiles:
    key = content_key("band", engine_named(base.engine).RECIPES_VERSION, base.key, clips)
    if (changes := cached_results(run.project, [key]).get(key)) is None:
        unweighted = (replace(each, weights=None) for each in _utterances(clips, 0))
        fitted = load(base).trainer().fit_band(unweighted)
        changes = _store(run, base, fitted) if fitted else ""
        cache_results(run.project, {key: changes})
    return replace(base, changes=changes)


def _store(run: Run, base: ModelFiles, adapted: SpeechModel) -> str:
    return store_file(run.project, adapted.changes_from(load(replace(base, changes=""))))


@job_kind("adaptation.decode", Queue.BULK)
def decode(run: Run, parts: Parts, sounds: list[str]) -> list[str]:
    return recognise(run, ModelFiles.from_json(parts), sounds)
