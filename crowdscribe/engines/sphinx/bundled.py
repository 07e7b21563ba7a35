"""The English model's files in the pocketsphinx package, found without loading its decoder."""

from importlib.metadata import distribution
from pathlib import Path

_FOLDER = Path(str(distribution("pocketsphinx").locate_file("pocketsphinx/model/en-us")))

ACOUSTIC = _FOLDER / "en-us"
DICTIONARY = _FOLDER / "cmudict-en-us.dict"
LANGUAGE_MODEL = _FOLDER / "en-us.lm.bin"
