"""The English trigram and pronouncing dictionary, which serve even where there is no sound."""

from collections.abc import Mapping, Sequence
from functools import cache

from crowdscribe.engines.sphinx import bundled
from crowdscribe.engines.sphinx.language_model.files import read_language_model
from crowdscribe.engines.sphinx.pronunciation.dictionary import read_dictionary
from crowdscribe.text.ngrams.trigrams import Trigrams


@cache
def english_trigrams() -> Trigrams:
    return read_language_model(bundled.LANGUAGE_MODEL)


@cache
def english_pronunciations() -> Mapping[str, Sequence[Sequence[str]]]:
    """Each word's, in ARPAbet."""
    return read_dictionary(bundled.DICTIONARY)
