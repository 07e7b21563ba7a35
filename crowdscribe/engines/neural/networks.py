"""The one network that a process keeps loaded: two would not fit a worker's memory."""

from collections.abc import Callable, Hashable
from pathlib import Path
from threading import Lock, local
from typing import Any, TypeVar

import torch

from crowdscribe.engines.neural.decoding import Network
from crowdscribe.engines.neural.folder import PARAKEET
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.neural.weights import Weights
from crowdscribe.errors import InputError

Loaded = TypeVar("Loaded")

_loading = Lock()
_kept: dict[Hashable, Any] = {}
# A clip is often drafted, and then its answers are scored: each thread keeps its last one.
last_heard: dict[Network, local] = {}


def network_of(model: NeuralModel) -> Network:
    # `adapt` may write a new model to the same folder.
    written = model.adapter and model.adapter.stat().st_mtime_ns
    return kept((model.folder, model.adapter, written), model.folder, lambda: _network(model))


def kept(key: Hashable, folder: Path, load: Callable[[], Loaded]) -> Loaded:
    with _loading:
        if key not in _kept:
            last_heard.clear()
            _kept.clear()
            _kept[key] = _explaining_failure(load, folder)
        loaded: Loaded = _kept[key]
        return loaded


def _explaining_failure(load: Callable[[], Loaded], folder: Path) -> Loaded:
    # Clips are spread over threads or workers instead, which wastes less and changes no sum.
    torch.set_num_threads(1)
    try:
        return load()
    except (InputError, ImportError, MemoryError, torch.OutOfMemoryError):
        raise
    except Exception as error:  # The libraries refuse bad settings with errors of every class.
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{folder}: the model cannot be loaded ({cause})") from error


def _network(model: NeuralModel) -> Network:
    weights = Weights(model.folder, model.adapter)
    if model.family == PARAKEET:
        from crowdscribe.engines.neural.parakeet import Parakeet

        return Parakeet(model.folder, weights)
    from crowdscribe.engines.neural.whisper import Whisper

    return Whisper(model.folder, weights)
