"""Speech recognition with pocketsphinx."""

import re
import tempfile
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder

from crowdscribe.audio.samples import Samples, Seconds
from crowdscribe.engines.interface import HeardWord, Hypothesis
from crowdscribe.engines.sphinx.confidence import calibrated
from crowdscribe.engines.sphinx.features import FRAMES_PER_SECOND, cepstra, is_audible
from crowdscribe.engines.sphinx.model import SphinxModel
from crowdscribe.errors import InputError

# Half the time of pocketsphinx's default search, for about two points of WER.
QUICK_SEARCH = {"fwdflat": False, "maxhmmpf": 3000}
_SILENCES = ("<s>", "</s>", "<sil>", "(NULL)")


def open_decoder(model: SphinxModel, thorough: bool = False) -> Decoder:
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


def decoded_words(model: SphinxModel, decoder: Decoder, start: Seconds = 0) -> list[HeardWord]:
    """Their probabilities mean nothing until the utterance has ended."""
    fillers = {*_SILENCES, *(noise[0] for noise in model.acoustic.noises)}
    return [
        HeardWord(
            round(start + segment.start_frame / FRAMES_PER_SECOND, 2),
            round(start + (segment.end_frame + 1) / FRAMES_PER_SECOND, 2),
            word := re.sub(r"\(\d+\)$", "", segment.word),
            {word: min(segment.prob, 1)},
        )
        for segment in decoder.seg() or []
        if segment.word not in fillers
    ]


class SphinxRecogniser:
    def __init__(self, model: SphinxModel, thorough: bool = False) -> None:
        self._model = model
        self._decoder = open_decoder(model, thorough)

    def recognise(self, clip: Samples) -> Hypothesis:
        return calibrated(self.decode(clip))

    def decode(self, clip: Samples) -> Hypothesis:
        """With the lattice's own posteriors."""
        coefficients = cepstra(self._model, clip)
        if not is_audible(coefficients):
            return Hypothesis(self._model.language, [])
        # pocketsphinx normalises its input in place.
        scratch = bytearray(coefficients.astype(np.float32).tobytes())
        self._decoder.start_utt()
        self._decoder.process_cep(scratch, full_utt=True)
        self._decoder.end_utt()
        return Hypothesis(self._model.language, decoded_words(self._model, self._decoder))
