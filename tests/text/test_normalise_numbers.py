import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import CONVERTER_CLASSES

from crowdscribe.text.normalise import spoken_form


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("21 and 105", "twenty one and one hundred and five"),
        ("1,500 or 100000", "one thousand five hundred or one hundred thousand"),
        ("in 1898, 1906, 2024", "in eighteen ninety eight nineteen o six twenty twenty four"),
        ("1st 22nd 103RD", "first twenty second one hundred and third"),
        ("the 1920s, her 30's", "the nineteen twenties her thirties"),
        ("3.14", "three point one four"),
        ("$1, £20, $4.50", "one dollar twenty pounds four dollars fifty"),
        ("$2.5 million", "two point five million dollars"),
        ("50% at -3", "fifty percent at minus three"),
        ("pages 10-12", "pages ten twelve"),
        ("at 4:00 or 4:05 or 5:00 pm", "at four o'clock or four o five or five pm"),
        ("3/4 of 2½", "three quarters of two and one half"),
        ("007", "zero zero seven"),
        ("1,2,3", "one two three"),
        ("B12", "b twelve"),
    ],
)
def test_english_numbers_are_spelled_as_they_are_said(typed, spoken):
    assert spoken_form(typed) == spoken


def test_spanish_numbers_are_spelled_in_spanish():
    spoken = "veintiuno mil quinientos segunda cincuenta por ciento"
    assert spoken_form("21 1.500 2ª 50%", "Spanish") == spoken


def test_digits_stay_in_a_language_with_no_speller():
    assert spoken_form("Room 12.", "Klingon") == "room 12"


def test_a_number_too_long_to_say_is_read_digit_by_digit():
    assert spoken_form("9" * 5000).split() == ["nine"] * 5000


@given(st.text("0123456789.,:/$%-º", min_size=1, max_size=20))
def test_no_number_is_lost_in_any_language(typed):
    for language in CONVERTER_CLASSES:
        assert bool(spoken_form(typed, language)) == any(map(str.isalnum, typed))
