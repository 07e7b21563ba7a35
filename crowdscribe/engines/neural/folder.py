"""The files of a model's folder, as `transformers` saves them. All of them are data."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from crowdscribe.errors import InputError

PARAKEET, WHISPER = "parakeet_tdt", "whisper"  # as config.json has them

CONFIG, GENERATION, TOKENIZER = "config.json", "generation_config.json", "tokenizer.json"
_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"
# Any one entry of each row will do. Older Whisper models have their tokens in several files.
_FEATURES = [["preprocessor_config.json"], ["processor_config.json"]]
_SETTINGS = {
    PARAKEET: [_FEATURES, [[TOKENIZER]]],
    WHISPER: [
        _FEATURES,
        [[TOKENIZER], ["vocab.json", "merges.txt", "added_tokens.json"]],
        [[GENERATION]],
    ],
}
_SIGNS = (CONFIG, TOKENIZER, "*.safetensors", "pytorch_model*.bin", "*.pt", "*.nemo", "*.gguf")


def looks_neural(folder: Path) -> bool:
    return any(path for pattern in _SIGNS for path in folder.glob(pattern))


def family_of(folder: Path, name: str) -> str:
    """Errors call the model by `name`."""
    if not (folder / CONFIG).is_file():
        raise InputError(f"{name}: it lacks {CONFIG}; give a model as `transformers` saves it")
    family = read_json(folder / CONFIG).get("model_type")
    if family not in (PARAKEET, WHISPER):
        raise InputError(f"{name}: it is neither a Parakeet TDT nor a Whisper model")
    return str(family)


def small_files(family: str, has: Callable[[str], bool], name: str) -> list[str]:
    """What a model needs beside its weights, chosen from the files that it has."""
    if not has(_WHOLE) and not has(_INDEX):
        raise InputError(f"{name}: it lacks {_WHOLE}; weights in other formats are not read")
    files = [CONFIG] if has(_WHOLE) else [CONFIG, _INDEX]
    for choices in _SETTINGS[family]:
        chosen = next((one for one in choices if all(map(has, one))), None)
        if chosen is None:
            raise InputError(f"{name}: it lacks {choices[0][0]}")
        files += chosen
    return files


def weight_files(folder: Path) -> list[Path]:
    if (folder / _WHOLE).is_file() or not (folder / _INDEX).is_file():
        return [folder / _WHOLE]
    places = read_json(folder / _INDEX).get("weight_map")
    shards = sorted(set(map(str, places.values()))) if isinstance(places, dict) else []
    if not shards or any(
        Path(one).name != one or Path(one).suffix != ".safetensors" for one in shards
    ):
        raise InputError(f"{folder / _INDEX}: it must name safetensors files that lie beside it")
    return [folder / shard for shard in shards]


def check_folder(folder: Path) -> None:
    """Quick, and without PyTorch: of the weights, it reads only their list."""
    from safetensors import SafetensorError, safe_open

    family = family_of(folder, str(folder))
    for file in small_files(family, lambda file: (folder / file).is_file(), str(folder)):
        if file.endswith(".json"):
            read_json(folder / file)
    for path in weight_files(folder):
        if not path.is_file():
            raise InputError(f"{folder}: it lacks {path.name}")
        try:
            safe_open(path, "numpy")
        except SafetensorError:
            raise _damaged(path) from None


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise _damaged(path) from None
    if not isinstance(content, dict):
        raise _damaged(path)
    return content


def _damaged(path: Path) -> InputError:
    return InputError(f"{path}: it is damaged or cut short; copy or download it again")
