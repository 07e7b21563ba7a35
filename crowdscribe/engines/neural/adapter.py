"""An adapted model's folder: low-rank changes to a base model, laid out as PEFT has them."""

import json
import shutil
from pathlib import Path
from string import Template
from typing import NamedTuple

from crowdscribe.engines.destination import replacing
from crowdscribe.engines.neural.folder import GENERATION, PARAKEET, read_json
from crowdscribe.engines.neural.languages import whisper_token
from crowdscribe.errors import InputError

ADAPTER, _SETTINGS, _README = "adapter_model.safetensors", "adapter_config.json", "README.md"
# A layer's weight gains UP @ DOWN.
DOWN, UP = "base_model.model.{}.lora_A.weight", "base_model.model.{}.lora_B.weight"
RANK = 16
_OF_THE_BASE = (
    *("preprocessor_config.json", "processor_config.json", "tokenizer_config.json"),
    *("tokenizer.json", "vocab.json", "merges.txt", "added_tokens.json"),
)


class Origin(NamedTuple):
    """It is kept inside the adapter's own file."""

    base: str  # its name on the hub, or its folder
    revision: str  # the hub's commit, for a base that came from there
    weights: str  # the hash of those of any other base
    language: str


def is_adapted(folder: Path) -> bool:
    return (folder / ADAPTER).is_file()


def holds_only_adapter(folder: Path) -> bool:
    ours = {ADAPTER, _SETTINGS, _README, *_OF_THE_BASE}
    if not is_adapted(folder) or any(path.name not in ours for path in folder.iterdir()):
        return False
    try:
        return bool(origin_of(folder / ADAPTER))
    except InputError:
        return False


def origin_of(adapter: Path) -> Origin:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(adapter, "numpy") as file:
            return Origin(**json.loads((file.metadata() or {})["crowdscribe"]))
    except SafetensorError:
        raise InputError(f"{adapter}: it is damaged or cut short; copy it again") from None
    except (KeyError, TypeError, ValueError):
        advice = "merge it into its base with PEFT, and give that"
        raise InputError(f"{adapter}: crowdscribe did not train this adapter; {advice}") from None


def with_base_named(adapter: Path, name: str) -> bytes:
    """The same changes, without the path at which their base once lay."""
    from safetensors.numpy import load_file, save

    origin = origin_of(adapter)._replace(base=name)
    return save(load_file(adapter), {"crowdscribe": json.dumps(origin._asdict())})


def write_folder(folder: Path, adapter: bytes, base_folder: Path, family: str, note: str) -> None:
    """`note` tells its reader what it was trained on, and what that gained."""
    from safetensors import safe_open

    with replacing(folder) as new:
        (new / ADAPTER).write_bytes(adapter)
        origin, (before, after) = origin_of(new / ADAPTER), DOWN.split("{}")
        with safe_open(new / ADAPTER, "numpy") as file:
            downs = [name for name in file.keys() if name.endswith(after)]  # noqa: SIM118
        settings = {
            "peft_type": "LORA",
            "base_model_name_or_path": origin.base,
            "revision": origin.revision or None,
            "r": RANK,
            "lora_alpha": RANK,
            "target_modules": [name[len(before) : -len(after)] for name in downs],
        }
        (new / _SETTINGS).write_text(json.dumps(settings, indent=2), encoding="utf-8")
        for name in _OF_THE_BASE:
            if (base_folder / name).is_file():
                shutil.copyfile(base_folder / name, new / name)
        readme = Template(Path(__file__).with_name("adapter_readme.txt").read_text("utf-8"))
        text = readme.substitute(
            base=origin.base,
            language=origin.language,
            note=note,
            source=f"{origin.base!r}, revision={origin.revision or None!r}",
            options=_options(base_folder, origin.language),
            kind="ParakeetForTDT" if family == PARAKEET else "WhisperForConditionalGeneration",
        )
        (new / _README).write_text(text, encoding="utf-8")


def _options(base_folder: Path, language: str) -> str:
    """Left to itself, Whisper takes a strong accent for another language."""
    settings = read_json(base_folder / GENERATION) if (base_folder / GENERATION).is_file() else {}
    token = whisper_token(language)
    return f", language={token!r}" if token in (settings.get("lang_to_id") or {}) else ""
