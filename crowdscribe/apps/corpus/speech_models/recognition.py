"""Decoding of stored clips, cached by model and sound."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO

from crowdscribe.apps.common.storage import read_file
from crowdscribe.apps.corpus.clip_audio import load_cepstra
from crowdscribe.apps.corpus.speech_models.stored_files import Parts, load
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.apps.jobs.run import Run
from crowdscribe.engines.sphinx.decoding import Recogniser
from crowdscribe.engines.sphinx.features import FRAMES_PER_SECOND

# pocketsphinx holds the interpreter while it decodes, and a longer wait would stop the heartbeat.
MAX_DECODED_SECONDS = 60


@lru_cache(maxsize=1)
def _recogniser(parts: Parts) -> Recogniser:
    return Recogniser(load(parts))


def _decode(parts: Parts, sound: str) -> str:
    features = load_cepstra(load(parts), sound)
    if len(features) > (MAX_DECODED_SECONDS + 1) * FRAMES_PER_SECOND:
        return _recogniser(parts).transcribe_recording(BytesIO(read_file(sound)))
    return _recogniser(parts).transcribe(features)


def recognise(run: Run, parts: Parts, sounds: Sequence[str]) -> list[str]:
    model = load(parts).fingerprint
    keys = [content_key("decoding", model, sound) for sound in sounds]
    texts = cached_results(run.project, keys)
    for done, (key, sound) in enumerate(zip(keys, sounds, strict=True)):
        if key not in texts:
            run.report(done / len(sounds))
            texts[key] = _decode(parts, sound)
            cache_results(run.project, {key: texts[key]})
    return [texts[key] for key in keys]
