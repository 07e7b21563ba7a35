"""Guessed pronunciations, trigram look-ups beside pocketsphinx's, and language model adaptation."""

import argparse
import resource
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import pocketsphinx
from rapidfuzz.distance import Levenshtein

from benchmarks.fusion.astar import clips_of, kept
from crowdscribe.engines.sphinx.language_model.files import read_language_model
from crowdscribe.engines.sphinx.language_model.mixing import adapt_language_model
from crowdscribe.engines.sphinx.pronunciation.dictionary import Dictionary, Pronunciation
from crowdscribe.engines.sphinx.pronunciation.letter_to_sound import learn_letter_to_sound
from crowdscribe.engines.sphinx.pronunciation.lexicon import Lexicon, load_lexicon
from crowdscribe.engines.sphinx.pronunciation.spanish_rules import spanish_pronunciation
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.fusion.astar.vote import fuse_by_astar
from crowdscribe.text.ngrams.trigrams import windows
from crowdscribe.text.normalise import spoken_words
from testkit.crowd_data import read_set

BUNDLED = Path(pocketsphinx.get_model_path("en-us"))
BASE_MODEL = BUNDLED / "en-us.lm.bin"


def report_guesses(
    name: str, guess: Callable[[str], Pronunciation], words: Sequence[str], dictionary: Dictionary
) -> None:
    errors = [min(Levenshtein.distance(guess(w), said) for said in dictionary[w]) for w in words]
    phones = sum(len(dictionary[word][0]) for word in words)
    print(
        f"{name}: {errors.count(0) / len(words):.1%} of {len(words)} words exact,"
        f" phone error rate {sum(errors) / phones:.1%}"
    )


def report_pronunciations(corpora: Path, english: Lexicon) -> None:
    spanish = load_lexicon(corpora / "models" / "es-ptm" / "words.dict", "es")
    for name, dictionary in (("English", english.dictionary), ("Spanish", spanish.dictionary)):
        # Part 1 of these twenty chose the order of the tree's questions, so part 0 is reported.
        held_out = {word for word in dictionary if zlib.crc32(word.encode()) % 20 == 0}
        rules = learn_letter_to_sound({w: dictionary[w] for w in dictionary if w not in held_out})
        words = [word for word in held_out if word.replace("'", "").isalpha()]
        report_guesses(f"{name}, learned, held out", rules.guess, words, dictionary)
    words = [word for word in spanish.dictionary if word.isalpha()]
    report_guesses("Spanish, by rule", spanish_pronunciation, words, spanish.dictionary)
    answers = [spoken_words(answer.text) for answer in read_set(corpora, "librispeech").answers]
    prompts = [spoken_words(t.text, "es") for t in read_transcripts(corpora / "spanish/gold.tsv")]
    for name, lexicon, texts in (("librispeech", english, answers), ("spanish", spanish, prompts)):
        words = [word for text in texts for word in text]
        unsaid = sum(not lexicon.pronunciations(word) for word in words)
        print(f"{name}: OOV {lexicon.oov_rate(words):.1%}, {unsaid} of {len(words)} with no guess")


def report_look_ups(corpora: Path) -> None:
    sentences = [spoken_words(answer.text) for answer in read_set(corpora, "dev-clean").answers]
    began = time.process_time()
    model = read_language_model(BASE_MODEL)
    loading = time.process_time() - began
    columns = windows(sentences, model.id_of)
    began = time.process_time()
    model.log_probs(*columns)
    ours = time.process_time() - began
    names = [*model.words, "<unknown>"]
    queries = [[names[c], names[b], names[a]] for a, b, c in zip(*columns, strict=True)]
    log_math = pocketsphinx.LogMath()
    peer = pocketsphinx.NGramModel(pocketsphinx.Config(), log_math, str(BASE_MODEL))
    began = time.process_time()
    for query in queries:
        peer.prob(query)
    theirs = time.process_time() - began
    print(
        f"Loading {loading:.2f} s; {len(queries)} look-ups {ours:.2f} s,"
        f" pocketsphinx's prob() {theirs:.2f} s ({theirs / ours:.1f} times as long)"
    )


def report_adaptation(corpora: Path, english: Lexicon) -> None:
    """Trains on the consensus of three answers, tunes on dev's, and reports on test's gold."""
    clips = clips_of(read_set(corpora, "librispeech"))
    fused = [kept(fuse_by_astar([words for words in typed[:3] if words])) for typed, _ in clips]
    training = [words for index, words in enumerate(fused) if index % 7 > 1]
    dev, test = fused[1::7], [gold for _, gold in clips[::7]]
    began = time.process_time()
    tuned = adapt_language_model(training, BASE_MODEL, english, dev_sentences=dev)
    with tempfile.TemporaryDirectory() as folder:
        tuned.write(Path(folder, "language.lm.bin"), Path(folder, "words.dict"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"Tuning, mixing and writing: {time.process_time() - began:.1f} s, peak {peak} MB")
    for weight in (tuned.weight, 0.8):
        model = adapt_language_model(
            training, BASE_MODEL, english, weight=weight, dev_sentences=test
        )
        print(f"Weight {weight}: perplexity {model.base_perplexity:.0f} to {model.perplexity:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder, lexicon = parser.parse_args().corpora, load_lexicon(BUNDLED / "cmudict-en-us.dict")
    report_look_ups(folder)
    report_adaptation(folder, lexicon)
    report_pronunciations(folder, lexicon)
