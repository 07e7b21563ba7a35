"""Sphinx as an `Engine`."""

from pathlib import Path

from crowdscribe.engines.sphinx.adaptation.recipes import RECIPES, RECIPES_VERSION
from crowdscribe.engines.sphinx.model import SphinxModel, check_destination, load_model, load_parts
from crowdscribe.errors import InputError

__all__ = ["RECIPES", "RECIPES_VERSION", "check_destination", "find_model", "load_model"]


def find_model(folder: Path, language: str) -> SphinxModel:
    # macOS adds a hidden twin of each file to its ZIPs.
    files = sorted(p for p in folder.rglob("*") if p.is_file() and not p.name.startswith("."))

    def at_most_one(what: str, endings: tuple[str, ...]) -> Path | None:
        found = [
            path
            for path in files
            if path.name.lower().endswith(endings)
            and not path.name.endswith("-phone.lm.bin")  # of phones, in CMU's own downloads
        ]
        if len(found) > 1:
            listed = ", ".join(str(path.relative_to(folder)) for path in found[:3])
            raise InputError(f"it holds more than one {what} ({listed}); keep one")
        return found[0] if found else None

    definition = at_most_one("acoustic model", ("mdef",))
    dictionary = at_most_one("dictionary", (".dict", ".dic"))
    if definition is None:
        raise InputError("it holds no Sphinx acoustic model (a folder with an mdef file)")
    if dictionary is None:
        raise InputError("it holds no dictionary (a .dict or .dic file)")
    language_model = at_most_one("language model", (".lm.bin", ".lm", ".arpa"))
    return load_parts(definition.parent, dictionary, language_model, language)
