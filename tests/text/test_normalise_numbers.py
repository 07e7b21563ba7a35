import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import CONVERTER_CLASSES

from crowdscribe import score
from crowdscribe.apps.accounts.languages import language_choices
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
        ("pages 10-12", "pages ten to twelve"),
        (".5 or 0.5 or 20,5", "point five or zero point five or twenty point five"),
        ("<5 and >2, ±3", "less than five and greater than two plus or minus three"),
        ("$3 billion, $5k", "three billion dollars five thousand dollars"),
        ("$10-15, $0.50, -$2", "ten to fifteen dollars fifty cents minus two dollars"),
        ("10:30 a.m. or 10.30 AM", "ten thirty am or ten thirty am"),
        (
            "120/80 at 37.5°C",
            "one hundred and twenty over eighty at thirty seven point five degrees c",
        ),
        ("20 ms, 5s, 5'10\"", "twenty ms five s five foot ten"),
        ("call 555-0134", "call five five five zero one three four"),
        ("COVID-19, 1 1/2", "covid nineteen one and a half"),
        ("10:30:15 in room No. 5", "ten thirty fifteen in room number five"),
        ("O- at 5 mM, 10^3", "o minus at five millimolar ten to the power of three"),
        ("at 4:00 or 4:05 or 5:00 pm", "at four o'clock or four o five or five pm"),
        ("3/4 of 2½", "three quarters of two and a half"),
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
        assert spoken_form(typed, language) or not any(map(str.isalnum, typed))


@pytest.mark.parametrize(
    ("typed", "language", "spoken"),
    [
        ("20,5 % et 1 500 €", "fr", "vingt virgule cinq pour cent et mille cinq cents euros"),
        ("-5 bis 1.500, 0,05", "de", "minus fünf bis eintausendfünfhundert null komma null fünf"),
        ("1,500 o 2,5 o 10-15", "es", "mil quinientos o dos punto cinco o diez a quince"),
        ("2020年有10105个，是-3.5", "zh", "二零二零年有一万零一百零五个是负三点五"),
        ("-20.5 и 1 500", "bg", "− 20,5 и 1500"),
    ],
)
def test_a_language_has_its_own_marks_and_words(typed, language, spoken):
    assert spoken_form(typed, language) == spoken


UNLIKE = [
    *("5", "-5", "+5", ".5", "0,05", "5%", "$5", "€5", "£5", "<5", ">5", "≤5", "5°", "5 mg", "5 g"),
    *("25", "20,5", "2,5", "20-5", "20/5", "20:05", "205", "5 mW", "5 MW", "5 m", "5 m²"),
]


@pytest.mark.parametrize("language", [code for code, _ in language_choices()])
def test_different_quantities_differ_in_every_language_of_the_site(language):
    spoken = {}
    for typed in UNLIKE:
        assert spoken.setdefault(spoken_form(typed, language), typed) == typed
    assert score({"a": "1500"}, {"a": "1\u202f500"}, language).wer == 0
    assert score({"a": "2.5"}, {"a": "2,5"}, language).wer == 0
