"""Decoding of stored clips, cached by model and sound."""

from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO

from crowdscribe.apps.common.storage import read_file
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, load
from crowdscribe.apps.jobs.cache import cache_results, cached_results, content_key
from crowdscribe.apps.jobs.run import Run
from crowdscribe.audio.files import stream_samples
from crowdscribe.engines.interface import Recogniser
from crowdscribe.engines.streams import recognise_recording

# An engine may hold the interpreter while it decodes, and a longer wait would stop the heartbeat.
MAX_DECODED_SECONDS = 60


@lru_cache(maxsize=1)
def _recogniser(files: ModelFiles) -> Recogniser:
    return load(files).recogniser()


def recognise(run: Run, files: ModelFiles, sounds: Sequence[str]) -> list[str]:
    model = load(files).fingerprint
    keys = [content_key("decoding", model, sound) for sound in sounds]
    texts = cached_results(run.project, keys)
    for done, (key, sound) in enumerate(zip(keys, sounds, strict=True)):
        if key not in texts:
            run.report(done / len(sounds))
            blocks = stream_samples(BytesIO(read_file(sound)), sound, allow_silence=True)
            texts[key] = recognise_recording(
                _recogniser(files), blocks, MAX_DECODED_SECONDS + 1
            ).text
            cache_results(run.project, {key: texts[key]})
    return [texts[key] for key in keys]
