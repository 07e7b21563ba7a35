"""Crowd transcription, from a recording to an adapted speech model.

`fuse` and `score` load on first use, so that importing any other module stays quick.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crowdscribe.errors import InputError
    from crowdscribe.formats.answer import Answer
    from crowdscribe.fusion.pipeline import fuse
    from crowdscribe.text.metrics.scoring import score

# Otherwise ONNX Runtime gives the machine an id, and reports to its makers as soon as it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["Answer", "InputError", "fuse", "score"]

_MODULE_OF_NAME = {
    "Answer": "formats.answer",
    "InputError": "errors",
    "fuse": "fusion.pipeline",
    "score": "text.metrics.scoring",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF_NAME:
        raise AttributeError(f"module 'crowdscribe' has no attribute {name!r}")
    return getattr(import_module(f"crowdscribe.{_MODULE_OF_NAME[name]}"), name)
