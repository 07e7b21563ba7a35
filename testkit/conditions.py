"""Clean speech as it would sound in worse places. Each result is simulated, and seeded."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import fftconvolve

from crowdscribe.audio.samples import SAMPLE_RATE, Floats, Samples

_MU = 255


def telephone_band(samples: Samples) -> Samples:
    size = 1 << len(samples).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    passed = np.interp(hertz, [200, 400, 3200, 3600], [0, 1, 1, 0])
    filtered = np.fft.irfft(np.fft.rfft(samples, size) * passed)[: len(samples)]
    return np.clip(filtered.round(), -32768, 32767).astype(np.int16)


def telephone(samples: Samples, random: np.random.Generator) -> Samples:
    """The band, a hiss 12 dB below the speech, and 8-bit mu-law."""
    hiss = random.normal(0, samples.std() / 4, len(samples))
    line = telephone_band(_scaled(samples + hiss)) / 32_768
    codes = np.round(np.sign(line) * np.log1p(_MU * abs(line)) / np.log1p(_MU) * 127) / 127
    return _scaled(np.sign(codes) * np.expm1(abs(codes) * np.log1p(_MU)))


def babble(samples: Samples, others: Sequence[Samples], decibels_below: float) -> Samples:
    noise = sum(np.resize(other / other.std(), len(samples)) for other in others)
    return _scaled(samples / samples.std() + noise / np.std(noise) * 10 ** (-decibels_below / 20))


def reverberation(samples: Samples, seconds: float, random: np.random.Generator) -> Samples:
    """A far microphone in a room whose echo falls by 60 dB in `seconds`."""
    times = np.arange(int(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    echo = random.normal(size=len(times)) * 10 ** (-3 * times / seconds)
    echo *= 2.5 / np.linalg.norm(echo)
    echo[0] = 1
    return _scaled(fftconvolve(samples.astype(float), echo)[: len(samples)])


def _scaled(sound: Floats) -> Samples:
    return (sound * 20_000 / abs(sound).max()).round().astype(np.int16)
