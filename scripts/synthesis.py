"""Speaks sentences with Piper and saves them, with pauses between, as one Opus recording.

Needs `pip install piper-tts huggingface_hub av`, which are not the project's dependencies. The
voices, ljspeech and john, are trained on public-domain recordings and are fetched on first use.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import av
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice, SynthesisConfig

RATE = 16_000
Samples = NDArray[np.float32]


@cache
def _voice(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{model}.json")
    onnxruntime.set_seed(0)
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", model))


def speak(sentence: str, voice: str) -> Samples:
    chunks = list(_voice(voice).synthesize(sentence, SynthesisConfig(length_scale=1.05)))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    length = len(samples) * RATE // chunks[0].sample_rate
    resampled = np.fft.irfft(np.fft.rfft(samples)[: length // 2 + 1], length)
    return (0.08 * resampled / resampled.std()).astype(np.float32)


def with_pauses(sentences: Sequence[Samples]) -> tuple[Samples, list[tuple[float, float]]]:
    """The sentences in a row, and each one's start and end in seconds, with a little margin."""
    margin, half_pause = 0.15, np.zeros(RATE // 2, np.float32)
    parts, spans, position = [], [], 0.0
    for sentence in sentences:
        parts += [half_pause, sentence, half_pause]
        start = position + len(half_pause) / RATE
        spans.append((round(start - margin, 2), round(start + len(sentence) / RATE + margin, 2)))
        position += (len(sentence) + 2 * len(half_pause)) / RATE
    return np.concatenate(parts), spans


def save_opus(path: Path, samples: Samples, bit_rate: int) -> None:
    with av.open(str(path), "w", format="ogg", options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono")
        stream.bit_rate = bit_rate
        mono = np.clip(samples, -1, 1).astype(np.float32)[np.newaxis]
        frame = av.AudioFrame.from_ndarray(mono, format="flt", layout="mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
