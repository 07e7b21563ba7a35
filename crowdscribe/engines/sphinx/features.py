"""Cepstra from pocketsphinx's own front end, and the features that its decoder makes of them."""

import tempfile
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder

from crowdscribe.audio.files import resample
from crowdscribe.audio.samples import SAMPLE_RATE, Audio, Floats, Samples, StoredAudio
from crowdscribe.engines.sphinx.acoustic.front_end import FrontEnd
from crowdscribe.engines.sphinx.acoustic.model import AcousticModel
from crowdscribe.engines.sphinx.acoustic.phones import SILENCE, Phones
from crowdscribe.engines.sphinx.model import SphinxModel

FRAMES_PER_SECOND = 100
_SHORTEST_SOUND = SAMPLE_RATE // 10


def cepstra(model: SphinxModel, sound: Audio) -> Floats:
    """[frame, coefficient], before mean normalisation. Models with one front end share them."""
    front_end = model.acoustic.front_end
    if not isinstance(sound, StoredAudio):
        return _cepstra(front_end, sound)

    def make() -> bytes:
        np.save(file := BytesIO(), _cepstra(front_end, sound.read()))
        return file.getvalue()

    kept: Floats = np.load(BytesIO(sound.cached(f"{front_end.fingerprint[:16]}.npy", make)))
    return kept


def _cepstra(front_end: FrontEnd, sound: Samples) -> Floats:
    width = int(front_end.number("ncep"))
    if len(sound) < _SHORTEST_SOUND:
        return np.zeros((0, width), np.float32)
    samples = resample(sound, int(front_end.number("samprate")))
    # The Python binding gives cepstra only as a log file, one for each utterance.
    with tempfile.TemporaryDirectory() as scratch:
        decoder = Decoder(mfclogdir=scratch, **_silent_model(front_end, Path(scratch)))
        decoder.set_align_text("<sil>")
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), no_search=True, full_utt=True)
        decoder.end_utt()
        (log,) = Path(scratch).glob("*.mfc")
        return np.fromfile(log, ">f4", offset=4).astype(np.float32).reshape(-1, width)


def is_audible(coefficients: Floats) -> bool:
    """False for digital silence, of which pocketsphinx's normalisation makes NaN."""
    return bool((coefficients[:, 0] >= 0).any())


def feature_streams(model: AcousticModel, coefficients: Floats) -> Floats:
    """[frame, stream, dimension]: what the model's Gaussians describe. No frames for silence."""
    _, streams, _, length = model.means.shape
    if not is_audible(coefficients):
        return np.zeros((0, streams, length), np.float32)
    if model.front_end.get("cmn") != "none":
        audible = coefficients[coefficients[:, 0] >= 0]
        coefficients = coefficients - audible.mean(axis=0, dtype=np.float64).astype(np.float32)
        if model.front_end.get("varnorm") == "yes":
            coefficients = coefficients / np.sqrt((coefficients**2).mean(axis=0) + 1e-12)
    padded = np.pad(coefficients, ((3, 3), (0, 0)), mode="edge")
    slopes = padded[4:] - padded[:-4]  # at frames -1 to n
    features = np.hstack([coefficients, slopes[1:-1], slopes[2:] - slopes[:-2]])
    if model.feature_transform is not None:
        features = features @ model.feature_transform.T
    return features.reshape(-1, streams, length)


def _silent_model(front_end: FrontEnd, folder: Path) -> dict[str, object]:
    """Options for a decoder that knows only silence, so that it loads and searches in no time."""
    for name, data in _silent_model_files(front_end).items():
        (folder / name).write_bytes(data)
    return {"hmm": str(folder), "dict": None, "lm": None, "pl_window": 0, "loglevel": "FATAL"}


@lru_cache(maxsize=8)
def _silent_model_files(front_end: FrontEnd) -> dict[str, bytes]:
    one_stream = FrontEnd(tuple(option for option in front_end.options if option[0] != "svspec"))
    no_triphones = np.zeros((0, 4), np.int32)
    phones = Phones((SILENCE,), (True,), no_triphones, np.array([[0, 1, 2]]), np.array([0]))
    gaussians = np.ones((1, 1, 4, 3 * int(front_end.number("ncep"))), np.float32)
    transitions = (np.eye(3, 4) + np.eye(3, 4, 1))[None]
    weights = np.full((3, 1, 4), 0.25)
    return AcousticModel(one_stream, phones, gaussians, gaussians, weights, transitions).to_files()
