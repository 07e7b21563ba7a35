"""Adapts a recogniser's language model, and its dictionary, to the crowd's text."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crowdscribe.engines.interface import Sentences
from crowdscribe.engines.sphinx.language_model.files import (
    read_language_model,
    write_language_model,
)
from crowdscribe.engines.sphinx.pronunciation.dictionary import (
    Dictionary,
    Pronunciation,
    write_dictionary,
)
from crowdscribe.engines.sphinx.pronunciation.lexicon import Lexicon
from crowdscribe.errors import InputError
from crowdscribe.text.ngrams.interpolation import best_weight, interpolate
from crowdscribe.text.ngrams.kneser_ney import kneser_ney
from crowdscribe.text.ngrams.trigrams import Logs, Trigrams

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class AdaptedLanguageModel:
    trigrams: Trigrams
    weight: float  # the crowd text's share
    base_dictionary: Dictionary
    new_words: dict[str, tuple[Pronunciation, ...]]
    base_perplexity: float | None
    perplexity: float | None

    def write(self, language_model_path: Path, dictionary_path: Path) -> None:
        write_language_model(language_model_path, self.trigrams)
        write_dictionary(dictionary_path, {**self.base_dictionary, **self.new_words})


def adapt_language_model(
    sentences: Sentences,
    base: Path | None,
    lexicon: Lexicon,
    *,
    weight: float | None = None,
    dev_sentences: Sentences = (),
) -> AdaptedLanguageModel:
    """Mixes a trigram of the sentences, given as spoken words, into the base model.

    With no `weight`, it is tuned on the dev sentences or else by cross-validation. With no base,
    the trigram stands alone, and leaves a little to each of the dictionary's other words.
    """
    if weight is not None and not 0 <= weight <= 1:
        raise InputError(f"the language model's weight must be from 0 to 1, not {weight}")
    training = [[word for word in words if lexicon.pronunciations(word)] for words in sentences]
    training = [words for words in training if words]
    if not training:
        raise InputError("the transcripts have no word that the speech model can pronounce")
    dev = [words for words in dev_sentences if words]
    old = read_language_model(base) if base else None
    if old is None:
        # An entry such as "a.m." or "Álvaro" is not in spoken form, so could only be an error.
        spoken = (w for w in lexicon.dictionary if w == w.lower() and not set(w) & set("._-"))
        weight, new = 1.0, kneser_ney(training, spoken)
    elif weight == 1:
        new = kneser_ney(training, old.words)
    else:
        if weight is None:
            weight = _tuned_weight(old, training, dev)
        new = interpolate(old, kneser_ney(training), weight) if weight else old
    new_logs = new.text_log_probs(dev)
    old_logs = old.text_log_probs(dev) if old else new_logs
    known = np.isfinite(old_logs)
    return AdaptedLanguageModel(
        trigrams=new,
        weight=weight,
        base_dictionary=lexicon.dictionary,
        new_words=lexicon.new_entries(w for words in training for w in words if w in new.id_of),
        base_perplexity=_perplexity(old_logs[known]) if old else None,
        perplexity=_perplexity(new_logs[known]),
    )


def _tuned_weight(base: Trigrams, training: Sentences, dev: Sentences) -> float:
    splits = [(training, dev)] if dev else list(_folds(training))
    return best_weight(
        np.concatenate([base.text_log_probs(held_out) for _, held_out in splits]),
        np.concatenate([kneser_ney(rest).text_log_probs(held_out) for rest, held_out in splits]),
    )


def _folds(sentences: Sentences) -> Iterator[tuple[Sentences, Sentences]]:
    """Folds by content: order does not matter, and a repeated sentence never predicts itself."""
    numbered = [(zlib.crc32(" ".join(words).encode()) % _FOLDS, words) for words in sentences]
    for fold in range(_FOLDS):
        yield [w for n, w in numbered if n != fold], [w for n, w in numbered if n == fold]


def _perplexity(logs: Logs) -> float | None:
    return float(np.exp(-logs.mean())) if len(logs) else None
