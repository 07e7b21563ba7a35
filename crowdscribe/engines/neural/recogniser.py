"""A clip's words by either family, with their times, confidences and rivals."""

from threading import local
from typing import NamedTuple

import torch

from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.audio.voice_activity import first_voice, has_trace_of_voice
from crowdscribe.engines.interface import HeardWord, Hypothesis
from crowdscribe.engines.neural.aligner import NeuralAligner
from crowdscribe.engines.neural.confidence import Doubts, calibrated
from crowdscribe.engines.neural.decoding import EncodedClip, Network
from crowdscribe.engines.neural.memory import release_free_memory
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.neural.networks import last_heard, network_of
from crowdscribe.engines.neural.words import WrittenWord, rivals, written_words
from crowdscribe.engines.streams import recognise_recording

_WORDS_A_SECOND = 2.5  # of speech that could not be made out


class Heard(NamedTuple):
    clip: EncodedClip
    words: list[WrittenWord]
    doubts: Doubts


def hear(model: NeuralModel, clip: Samples) -> Heard | None:
    network, key = network_of(model), (model.language, clip.tobytes())
    last = last_heard.setdefault(network, local())
    if getattr(last, "key", None) != key:
        last.heard, last.key = heard_by(network, model.language, clip), key
    heard: Heard | None = last.heard
    return heard


@torch.inference_mode()
def heard_by(network: Network, language: str, clip: Samples) -> Heard | None:
    """None where there is no voice, or too much to take at once."""
    onset = first_voice(clip) if len(clip) <= network.longest * SAMPLE_RATE else None
    if onset is None:
        return None
    encoded = network.encode(clip, language, onset)
    release_free_memory()
    reading = encoded.read()
    words = written_words(reading.steps, network.vocabulary)
    return Heard(encoded, words, Doubts.of(words, reading.passed_over, clip))


def aligner_for(model: NeuralModel, clip: Samples) -> NeuralAligner:
    heard = hear(model, clip)
    encoded, words = (heard.clip, heard.words) if heard else (None, [])
    return NeuralAligner(encoded, words, network_of(model).vocabulary, model.language)


class NeuralRecogniser:
    """Threads may share one."""

    def __init__(self, model: NeuralModel) -> None:
        self._model = model

    @torch.inference_mode()
    def recognise(self, clip: Samples) -> Hypothesis:
        network, seconds = network_of(self._model), len(clip) / SAMPLE_RATE
        if seconds > network.longest:
            return recognise_recording(self, [clip], network.longest)
        if not (heard := hear(self._model, clip)):
            missed = seconds * _WORDS_A_SECOND if len(clip) and has_trace_of_voice(clip) else 0
            return Hypothesis(self._model.language, [], round(missed, 2))
        confidences, missed = calibrated(heard.doubts, self._model.family)
        words, next_starts = [], [*(word.start for word in heard.words[1:]), seconds]
        for word, confidence, limit in zip(heard.words, confidences, next_starts, strict=False):
            others = rivals(word, network.vocabulary)
            scale = (1 - confidence) / max(1 - word.chance, 1e-6)
            chances = {text: round(chance * scale, 4) for text, chance in others.items()}
            start = min(word.start, seconds)
            times = round(start, 2), round(max(min(word.end, limit, seconds), start), 2)
            words.append(HeardWord(*times, word.text, {word.text: round(confidence, 4)} | chances))
        return Hypothesis(self._model.language, words, round(missed, 2))
