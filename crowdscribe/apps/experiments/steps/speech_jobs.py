"""An experiment's steps that work on sound: statistics, estimation and decoding.

Chunks depend on the data alone and are added in order, so that any number of workers gives the
same model.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from operator import add

from django.core.files.storage import default_storage

from crowdscribe.apps.common.storage import read_file, write_file
from crowdscribe.apps.corpus.clip_audio import load_cepstra, load_samples
from crowdscribe.apps.corpus.speech_models.recognition import recognise
from crowdscribe.apps.corpus.speech_models.stored_files import Parts, load, store_part
from crowdscribe.apps.experiments.dataset import by_duration, read_json
from crowdscribe.apps.experiments.steps.training_text import Lesson
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.engines.sphinx.adaptation.band import fitted_to_band
from crowdscribe.engines.sphinx.adaptation.recipes import RECIPES, RECIPES_VERSION, estimate
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics, Utterance, accumulate
from crowdscribe.engines.sphinx.adaptation.training import choose_prior
from crowdscribe.engines.sphinx.model import SpeechModel, changes_to_bytes

SECONDS_PER_CHUNK = 300


@lru_cache(maxsize=2)
def _chunks(lessons: str) -> list[list[Lesson]]:
    return list(by_duration((Lesson(*lesson) for lesson in read_json(lessons)), SECONDS_PER_CHUNK))


def _utterances(parts: Parts, lessons: Iterable[Lesson]) -> Iterator[Utterance]:
    model = load(parts)
    return (Utterance(load_cepstra(model, e.sound), e.words, e.confidences) for e in lessons)


@job_kind("adaptation.accumulate_chunk", Queue.BULK)
def accumulate_chunk(run: Run, parts: list[str], lessons: str, chunk: int) -> str:
    model = Parts(*parts)
    statistics = accumulate(load(model), _utterances(model, _chunks(lessons)[chunk]))
    name = run.project.file_name("statistics", str(run.job.pk))
    return write_file(name, statistics.to_bytes())


@job_kind("adaptation.train", Queue.LONG)
def train(run: Run, base: list[str], lessons: str, recipe: str, dev: str) -> str:
    """Adapt the base model, and return the name of the file of changes."""
    passes, fits_band = RECIPES[recipe]
    start = current = _fitted_to_band(run, Parts(*base), lessons) if fits_band else Parts(*base)
    for number, step in enumerate(passes):
        inputs = start, current, lessons, step.name, dev if step.has_prior else None
        key = content_key("pass", RECIPES_VERSION, *inputs)
        if not (changes := cached_results(run.project, [key]).get(key)):
            calls = [
                accumulate_chunk(parts=current, lessons=lessons, chunk=chunk)
                for chunk in range(len(_chunks(lessons)))
            ]
            files = run.gather(calls, span=(number / len(passes), (number + 1) / len(passes)))
            statistics = reduce(add, (Statistics.from_bytes(read_file(file)) for file in files))
            held_out = _utterances(start, _chunks(dev)[0])
            prior = choose_prior(load(start), statistics, step, held_out)
            changes = _store(run, start, estimate(load(start), statistics, step, prior))
            cache_results(run.project, {key: changes})
            for file in files:
                default_storage.delete(file)
        current = start._replace(changes=changes)
    return current.changes


def _fitted_to_band(run: Run, base: Parts, lessons: str) -> Parts:
    key = content_key("band", RECIPES_VERSION, base, lessons)
    if (changes := cached_results(run.project, [key]).get(key)) is None:
        heard = (Utterance(load_samples(e.sound), e.words) for e in _chunks(lessons)[0])
        fitted = fitted_to_band(model := load(base), heard)
        changes = "" if fitted is model else _store(run, base, fitted)
        cache_results(run.project, {key: changes})
    return base._replace(changes=changes)


def _store(run: Run, base: Parts, adapted: SpeechModel) -> str:
    return store_part(run.project, changes_to_bytes(load(base._replace(changes="")), adapted))


@job_kind("adaptation.decode", Queue.BULK)
def decode(run: Run, parts: list[str], sounds: list[str]) -> list[str]:
    return recognise(run, Parts(*parts), sounds)
