import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.engines.sphinx.pronunciation.dictionary import Dictionary, read_dictionary
from crowdscribe.engines.sphinx.pronunciation.letter_to_sound import learn_letter_to_sound
from crowdscribe.engines.sphinx.pronunciation.lexicon import Lexicon
from crowdscribe.engines.sphinx.pronunciation.spanish_rules import (
    SPANISH_PHONES,
    spanish_pronunciation,
)


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("plimp", "P L IH M P"),
        ("frobbing", "F R AA B IH NG"),
        ("glorped", "G L AO R P T"),
        ("wug's", "W AH G Z"),
        ("café", "K AH F EY"),
    ],
)
def test_a_new_english_word_is_said_as_a_reader_would(english, word, phones):
    assert word not in english.dictionary
    assert english.pronunciations(word) == (tuple(phones.split()),)


@pytest.mark.parametrize("word", ["", "''", "привет", "你好", "r2d2", "ha" * 500])
def test_what_cannot_be_read_has_no_pronunciation(english, word):
    assert english.pronunciations(word) == ()


def test_new_entries_and_the_oov_rate_count_only_what_the_dictionary_lacks(english):
    words = ["the", "plimp", "plimp", "你好"]
    assert list(english.new_entries(words)) == ["plimp"]
    assert english.oov_rate(words) == 0.75


def test_rules_learned_from_part_of_the_dictionary_read_the_rest(english):
    words = sorted(word for word in english.dictionary if word.isalpha())
    rules = learn_letter_to_sound({word: english.dictionary[word] for word in words[::10]})
    held_out = words[5::100]
    right = sum(rules.guess(word) in english.dictionary[word] for word in held_out)
    assert right / len(held_out) > 0.4


@pytest.mark.parametrize("language", ["en", "es", "ru"])
def test_any_script_and_phone_set_is_learned_from_its_own_dictionary(language):
    said = {"да": "d a", "ту": "t u", "мя": "m j a", "ль": "l", "ко": "k o", "ки": "ch i"}
    generator = random.Random(0)
    words = [generator.choices(list(said), k=generator.randint(1, 4)) for _ in range(300)]
    lines = {f"{''.join(word)} {' '.join(map(said.get, word))}" for word in words}
    lexicon = Lexicon(Dictionary("\n".join(sorted(lines))), language)
    [guess] = lexicon.pronunciations("кимялькотуда")
    assert " ".join(guess) == "ch i m j a l k o t u d a"


@pytest.mark.parametrize("text", ["", "1 W AH N", "w D AH B AH L Y UW"])
def test_a_dictionary_with_nothing_to_learn_from_guesses_nothing(text):
    assert Lexicon(Dictionary(text), "fr").pronunciations("www") == ()


@pytest.mark.parametrize(
    ("word", "phones"),
    [
        ("número", "n u m e r o"),
        ("numero", "n u m e r o"),
        ("guerra", "g e rr a"),
        ("pingüino", "p i n g u i n o"),
        ("quince", "k i n z e"),
        ("hoy", "o i"),
        ("yegua", "y e g u a"),
        ("honra", "o n rr a"),
        ("chillón", "ch i ll o n"),
        ("gitaño", "j i t a gn o"),
        ("méxico", "m e j i k o"),
        ("examen", "e x a m e n"),
        ("tv", "t e b e"),
    ],
)
def test_spanish_is_read_by_rule(word, phones):
    assert spanish_pronunciation(word) == tuple(phones.split())


@given(st.text("abcdefghijklmnñopqrstuvwxyzáüç'1ж", max_size=12))
def test_spanish_rules_give_only_the_models_phones(word):
    assert SPANISH_PHONES.issuperset(spanish_pronunciation(word))


def test_a_word_typed_without_its_tilde_is_said_as_the_dictionarys():
    lexicon = Lexicon(Dictionary(f"señal s e gn a l\nall {' '.join(SPANISH_PHONES)}"), "es-MX")
    assert lexicon.pronunciations("senal") == (("s", "e", "gn", "a", "l"),)
    assert lexicon.pronunciations("cena") == (("z", "e", "n", "a"),)


def test_spanish_rules_agree_with_the_spanish_models_dictionary(real_data):
    dictionary = read_dictionary(real_data / "models" / "es-ptm" / "words.dict")
    agreed = [spanish_pronunciation(w) in dictionary[w] for w in dictionary if w.isalpha()]
    assert dictionary.uses(SPANISH_PHONES)
    assert sum(agreed) / len(agreed) > 0.99
