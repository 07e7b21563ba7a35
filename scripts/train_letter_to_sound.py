"""Writes the English letter-to-sound rules that ship with the package.

They are learned from the CMU Pronouncing Dictionary (Carnegie Mellon University, BSD licence) as
pocketsphinx bundles it. Run `python -m scripts.train_letter_to_sound`.
"""

from pathlib import Path

from pocketsphinx import get_model_path

from crowdscribe.engines.sphinx.pronunciation.dictionary import read_dictionary
from crowdscribe.engines.sphinx.pronunciation.letter_to_sound import learn_letter_to_sound
from crowdscribe.engines.sphinx.pronunciation.lexicon import ENGLISH_RULES

if __name__ == "__main__":
    dictionary = read_dictionary(Path(get_model_path("en-us/cmudict-en-us.dict")))
    learn_letter_to_sound(dictionary).save(ENGLISH_RULES)
