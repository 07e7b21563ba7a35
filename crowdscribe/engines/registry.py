"""The engines by name. Each is imported when it is first used."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from crowdscribe.engines.interface import DraftingModel, Engine, SpeechModel
from crowdscribe.engines.neural import hub
from crowdscribe.engines.neural.adapter import ADAPTER, is_adapted, origin_of
from crowdscribe.engines.neural.folder import check_folder, looks_neural
from crowdscribe.engines.neural.languages import PARAKEET_LETTERS, check_language
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.errors import InputError
from crowdscribe.text.languages import checked_language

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


def is_sphinx(name: str | Path | None) -> bool:
    return name == SPHINX or bool(name and Path(name).is_dir() and not looks_neural(Path(name)))


def sphinx_folder(name: str | Path | None, purpose: str) -> Path | None:
    """For work that only Sphinx does. None is the bundled model."""
    if name is None or name == SPHINX:
        return None
    if looks_neural(Path(name)) or _is_hub_name(name):
        raise InputError(f"{name}: {purpose} takes only a Sphinx model: its folder, or 'sphinx'")
    if not Path(name).is_dir():
        raise InputError(f"{name}: there is no such folder")
    return Path(name)


def default_model_name(language: str) -> str:
    return PARAKEET if checked_language(language) in PARAKEET_LETTERS else WHISPER


def drafting_model(
    name: str | Path | None,
    language: str,
    progress: hub.Progress | None = None,
    revision: str | None = None,
) -> DraftingModel:
    """By its folder, its name on the hub or "sphinx"; or else the best one for the language.

    Without a `revision`, a model from the hub stays as it was first downloaded.
    """
    language, revision = checked_language(language), revision or None
    if name == SPHINX:
        return load_model(None, language)
    if name and Path(name).is_dir():
        if is_adapted(Path(name)):
            return _adapted_model(Path(name), language, progress)
        if not looks_neural(Path(name)):
            return load_model(Path(name), language)
        check_folder(Path(name))
        check_language(Path(name), language, str(name))
        return NeuralModel(Path(name), language)
    if name and not revision and not _is_hub_name(name):
        advice = "give a model's folder, its name on the hub (owner/model), or 'sphinx'"
        raise InputError(f"{name}: there is no such folder; {advice}")
    name = str(name or default_model_name(language))
    folder = hub.cached(name, revision) or hub.download(name, language, progress, revision)
    check_language(folder, language, name)
    return NeuralModel(folder, language, folder.name, name)


def _adapted_model(folder: Path, language: str, progress: hub.Progress | None) -> NeuralModel:
    origin = origin_of(folder / ADAPTER)
    base = None
    if origin.revision or (Path(origin.base).is_dir() and not is_adapted(Path(origin.base))):
        base = drafting_model(origin.base, language, progress, origin.revision)
    if not isinstance(base, NeuralModel) or base.origin.weights != origin.weights:
        raise InputError(f"{folder}: its base model is no longer at {origin.base}; put it back")
    # It learned nothing of other languages, and could only do them harm.
    return replace(base, adapter=folder / ADAPTER) if language == origin.language else base


def _is_hub_name(name: str | Path) -> bool:
    """A path that begins in a folder here is a slip, and no business of the hub's."""
    if isinstance(name, Path) or not hub.is_name(name) or Path(name).exists():
        return False
    return name in (PARAKEET, WHISPER) or not Path(name).parent.is_dir() or bool(hub.cached(name))
