"""An experiment's steps that work on sound: statistics, estimation and decoding.

Chunks depend on the data alone and are added in order, so that any number of workers gives the
same model.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial, reduce
from operator import add

from django.core.files.storage import default_storage

from crowdscribe.adaptation.dataset import by_duration, read_json
from crowdscribe.adaptation.transcripts import Lesson
from crowdscribe.corpus.clip_audio import load_cepstra, load_samples
from crowdscribe.corpus.model_parts import Parts, load, store_part
from crowdscribe.corpus.recognition import recognise
from crowdscribe.jobs.cache import cache_results, cached_results, content_key, read_file, write_file
from crowdscribe.jobs.kinds import job_kind
from crowdscribe.jobs.models import Queue
from crowdscribe.jobs.run import Run
from crowdscribe.speech.adaptation.recipes import RECIPES, estimate
from crowdscribe.speech.adaptation.statistics import Statistics, Utterance, accumulate
from crowdscribe.speech.adaptation.training import choose_prior
from crowdscribe.speech.model import changes_to_bytes

SECONDS_PER_CHUNK = 300


@lru_cache(maxsize=2)
def _chunks(lessons: str) -> list[list[Lesson]]:
    return list(by_duration((Lesson(*lesson) for lesson in read_json(lessons)), SECONDS_PER_CHUNK))


def _utterances(parts: Parts, lessons: Iterable[Lesson]) -> Iterator[Utterance]:
    # A first pass may change the front end, and needs the samples to decide that.
    hear = partial(load_cepstra, load(parts)) if parts.changes else load_samples
    return (Utterance(hear(each.sound), each.words, each.confidences) for each in lessons)


@job_kind("adaptation.accumulate_chunk", Queue.BULK)
def accumulate_chunk(run: Run, parts: list[str], lessons: str, chunk: int) -> str:
    model = Parts(*parts)
    statistics = accumulate(load(model), _utterances(model, _chunks(lessons)[chunk]))
    name = run.project.file_name("statistics", str(run.job.pk))
    return write_file(name, statistics.to_bytes())


@job_kind("adaptation.train", Queue.LONG)
def train(run: Run, base: list[str], lessons: str, recipe: str, dev: str) -> str:
    """Adapt the base model, and return the name of the file of changes."""
    start = current = Parts(*base)
    passes = RECIPES[recipe]
    for number, step in enumerate(passes):
        key = content_key("pass", current, lessons, repr(step), dev if step.has_prior else None)
        if not (changes := cached_results(run.project, [key]).get(key)):
            calls = [
                accumulate_chunk(parts=current, lessons=lessons, chunk=chunk)
                for chunk in range(len(_chunks(lessons)))
            ]
            files = run.gather(calls, span=(number / len(passes), (number + 1) / len(passes)))
            statistics = reduce(add, (Statistics.from_bytes(read_file(file)) for file in files))
            models = load(start), load(current)
            prior = 1.0
            if step.has_prior and number == len(passes) - 1:
                held_out = list(_utterances(start, _chunks(dev)[0]))
                prior = choose_prior(*models, statistics, step, held_out)
            adapted = estimate(*models, statistics, step, prior)
            changes = store_part(run.project, changes_to_bytes(models[0], adapted))
            cache_results(run.project, {key: changes})
            for file in files:
                default_storage.delete(file)
        current = start._replace(changes=changes)
    return current.changes


@job_kind("adaptation.decode", Queue.BULK)
def decode(run: Run, parts: list[str], sounds: list[str]) -> list[str]:
    return recognise(run, Parts(*parts), sounds)
