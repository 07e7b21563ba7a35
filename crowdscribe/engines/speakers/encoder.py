"""Resemblyzer's voice encoder (Wan et al., 2018, "Generalized end-to-end loss for speaker
verification"), with the weights in its makers' package."""

from functools import cache
from importlib.metadata import PackageNotFoundError, distribution

import numpy as np
import torch

from crowdscribe.audio.samples import Floats
from crowdscribe.engines.speakers.frames import BANDS
from crowdscribe.errors import InputError

_WIDTH = 256
_POWER = 0.6  # of a mean frame at the level that it was trained on


def embed(windows: Floats) -> Floats:
    """A unit vector for each window of `Speech.bands`, whatever its loudness."""
    powers = np.exp(windows, dtype=np.float32)
    powers *= _POWER / powers.sum(axis=2).mean(axis=1)[:, None, None]
    network = _network()
    with torch.inference_mode():
        last = network["lstm"](torch.from_numpy(powers))[0][:, -1]
        return torch.nn.functional.normalize(network["linear"](last).relu()).numpy()


@cache
def _network() -> torch.nn.ModuleDict:
    """The package is never imported: its code needs libraries that the locks leave out."""
    try:
        weights = distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt")
    except PackageNotFoundError:
        raise InputError("finding speakers needs `pip install --no-deps resemblyzer`") from None
    torch.set_num_threads(1)
    network = torch.nn.ModuleDict(
        {
            "lstm": torch.nn.LSTM(BANDS, _WIDTH, num_layers=3, batch_first=True),
            "linear": torch.nn.Linear(_WIDTH, _WIDTH),
        }
    )
    state = torch.load(str(weights), map_location="cpu", weights_only=True)["model_state"]
    network.load_state_dict({name: state[name] for name in network.state_dict()})
    return network
