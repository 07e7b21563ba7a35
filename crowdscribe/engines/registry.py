"""The engines by name. Each is imported when it is first used."""

from collections.abc import Callable
from pathlib import Path

from crowdscribe.engines.interface import Engine, SpeechModel
from crowdscribe.errors import InputError

SPHINX = "sphinx"


def _sphinx() -> Engine:
    from crowdscribe.engines.sphinx import engine

    return engine


ENGINES: dict[str, Callable[[], Engine]] = {SPHINX: _sphinx}


def engine_named(name: str) -> Engine:
    if name not in ENGINES:
        raise InputError(f"the speech model needs the engine {name!r}, which this version lacks")
    return ENGINES[name]()


def load_model(folder: Path | None = None, language: str = "en") -> SpeechModel:
    """The model that a command's `--model` names, or else the default one for the language."""
    return engine_named(SPHINX).load_model(folder, language)
