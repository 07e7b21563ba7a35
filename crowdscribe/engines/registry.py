"""The engines by name. Each is imported when it is first used."""

from collections.abc import Callable
from pathlib import Path

from crowdscribe.engines.interface import DraftingModel, Engine, SpeechModel
from crowdscribe.engines.neural import hub
from crowdscribe.engines.neural.languages import PARAKEET_LETTERS
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.errors import InputError

SPHINX = "sphinx"
PARAKEET, WHISPER = "nvidia/parakeet-tdt-0.6b-v3", "openai/whisper-large-v3-turbo"


def _sphinx() -> Engine:
    from crowdscribe.engines.sphinx import engine

    return engine


ENGINES: dict[str, Callable[[], Engine]] = {SPHINX: _sphinx}


def engine_named(name: str) -> Engine:
    if name not in ENGINES:
        raise InputError(f"the speech model needs the engine {name!r}, which this version lacks")
    return ENGINES[name]()


def load_model(folder: Path | None = None, language: str = "en") -> SpeechModel:
    """The Sphinx model in a folder, or else the bundled one."""
    return engine_named(SPHINX).load_model(folder, language)


def default_model_name(language: str) -> str:
    return PARAKEET if language in PARAKEET_LETTERS else WHISPER


def drafting_model(
    name: str | Path | None, language: str, progress: hub.Progress | None = None
) -> DraftingModel:
    """By its folder, its name on the hub or "sphinx"; or else the best one for the language."""
    name = name or default_model_name(language)
    if name == SPHINX:
        return load_model(None, language)
    if not Path(name).is_dir():
        folder, revision = hub.fetch(str(name), progress)
        return NeuralModel(folder, language, revision)
    if Path(name, "config.json").is_file():
        return NeuralModel(Path(name), language)
    return load_model(Path(name), language)
