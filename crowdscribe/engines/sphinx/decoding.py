"""Speech recognition with pocketsphinx."""

import tempfile
from itertools import chain
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder

from crowdscribe.audio.files import Source, stream_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Sound
from crowdscribe.audio.segmentation import segment_blocks
from crowdscribe.engines.sphinx.features import cepstra, is_audible
from crowdscribe.engines.sphinx.model import SpeechModel
from crowdscribe.errors import InputError

# Half the time of pocketsphinx's default search, for about two points of WER.
QUICK_SEARCH = {"fwdflat": False, "maxhmmpf": 3000}
_LONGEST_WHOLE = 40 * SAMPLE_RATE


def open_decoder(model: SpeechModel, thorough: bool = False) -> Decoder:
    if model.language_model is None:
        raise InputError(
            "the speech model has no language model, so it cannot transcribe: "
            "`crowdscribe adapt` makes one from transcripts"
        )
    with tempfile.TemporaryDirectory() as folder:
        model.acoustic.write(Path(folder))
        try:
            return Decoder(
                hmm=folder,
                dict=str(model.dictionary),
                lm=str(model.language_model),
                mmap=False,
                loglevel="FATAL",
                **({} if thorough else QUICK_SEARCH),
            )
        except RuntimeError:
            raise InputError(
                f"{model.language_model}: pocketsphinx cannot use it with this model"
            ) from None


class Recogniser:
    """Slow to build, so keep it for many clips. A result never depends on earlier clips."""

    def __init__(self, model: SpeechModel, thorough: bool = False) -> None:
        self._model = model
        self._decoder = open_decoder(model, thorough)

    def transcribe(self, sound: Sound) -> str:
        coefficients = cepstra(self._model, sound)
        if not is_audible(coefficients):
            return ""
        # pocketsphinx normalises its input in place.
        scratch = bytearray(coefficients.astype(np.float32).tobytes())
        self._decoder.start_utt()
        self._decoder.process_cep(scratch, full_utt=True)
        self._decoder.end_utt()
        hypothesis = self._decoder.hyp()
        return str(hypothesis.hypstr) if hypothesis else ""

    def transcribe_recording(self, source: Source, name: str | None = None) -> str:
        """A file of any length: a long one is cut at its pauses as it is read."""
        blocks = stream_samples(source, name, allow_silence=True)
        opening = np.zeros(0, np.int16)
        for block in blocks:
            opening = np.concatenate([opening, block])
            if len(opening) > _LONGEST_WHOLE:
                clips = segment_blocks(chain([opening], blocks))
                return " ".join(filter(None, (self.transcribe(clip.samples) for clip in clips)))
        return self.transcribe(opening)
