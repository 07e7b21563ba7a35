import doctest
from random import Random

import numpy as np
import pytest
from num2words import num2words

from crowdscribe.redaction import tokens, typed_tags
from crowdscribe.redaction.scattering import Hearing, Layout
from crowdscribe.redaction.suggestions import suggestions_in
from crowdscribe.redaction.terms import Finder, Term
from crowdscribe.redaction.tone import toned_parts, with_tone
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.tags import has_gap, has_private_tag


def hidden(term, text, tag="[name]", language="en"):
    return Finder([Term(1, term, tag)], [language]).hidden(text, language)


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("María López", "Ask MARIA LOPEZ, please.", "Ask [name], please."),
        ("María López", "mrs lopez's son and mariah", "mrs [name] son and [name]"),
        ("María López", "Then Marie Lopes came.", "Then [name] came."),
        ("Philip Smith", "said filip smyth", "said [name]"),
        ("Okonkwo", "doctor o konkwo is in", "doctor [name] is in"),
        ("Juan de la Cruz", "la casa de Cruz", "la casa de [name]"),
        ("Mary Hall", "Many of them all made it.", "Many of them all made it."),
        ("Ana", "an apple and a banana", "an apple and a banana"),
        ("Li Wei", "Li is here", "[name] is here"),
        ("王伟", "我叫王伟。", "我叫[name]。"),
        ("Maria", "[Maria speaking] ma\u00adria", "[[name] speaking] [name]"),
    ],
)
def test_a_name_is_found_by_its_parts_and_near_spellings(term, text, expected):
    assert hidden(term, text) == expected


def test_a_phrase_is_found_only_whole():
    text = "the general went to Mercy General hospital"
    assert hidden("Mercy General Hospital", text, "[place]") == "the general went to [place]"


@pytest.mark.parametrize(
    ("term", "tag", "text", "expected"),
    [
        ("Springfield, Illinois", "[place]", "here in Springfield", "here in [place]"),
        ("Gary, IN", "[place]", "here in Gary", "here in [place]"),
        ("555-0142,555-0199", "[number]", "call 5550199", "call [number]"),
        ("1,200,500", "[number]", "take 200", "take 200"),
        ("Monday, March 9", "[date]", "Monday is not March ninth", "Monday is not [date]"),
        ("Sorry, I was fired", "[hidden]", "Sorry", "Sorry"),
    ],
)
def test_commas_part_a_term_unless_it_is_a_phrase(term, tag, text, expected):
    assert hidden(term, text, tag) == expected


PLAIN = "hello there ruth so you will rest the leg and then come back"


@pytest.mark.parametrize(
    ("typed", "reference", "expected"),
    [
        ("[name]", "It is Margaret Holloway.", "[name]"),
        ("[number]", "it is five five five oh one four two two two", "[number]"),
        ("hello there [redacted] come back", PLAIN, "hello there [redacted] come back"),
        ("[hidden] [name] [name]", PLAIN, PLAIN),
        ("hello there [name]", PLAIN, "hello there [name] will rest the leg and then come back"),
        ("[name]", "今天下午我们在图书馆讨论经济的发展然后去医院看望朋友", None),
    ],
)
def test_a_typed_tag_stands_for_only_a_few_words(typed, reference, expected):
    assert typed_tags.within_reach(typed, reference, "en") == (expected or reference)


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_number_is_found_however_it_is_grouped_and_read(language):
    random = Random(1)
    for _ in range(200):
        groups = [random.randrange(21, random.choice([100, 1000])) for _ in range(3)]
        said = ", ".join(num2words(group, lang=language) for group in groups)
        digits = "".join(map(str, groups))
        assert hidden(digits, f"ok {said} ok", "[number]", language) == "ok [number] ok", said
    assert hidden("4471", "take 4472 or 44 of them", "[number]") == "take 4472 or 44 of them"


def test_a_private_tag_is_a_gap_and_no_error():
    assert all(map(has_private_tag, ["[NAME]", "{name}", "<name>", "[phone number]", "[name_2]"]))
    assert not any(map(has_private_tag, ["[inaudible]", "[phone rings]", "my name", "[laughs]"]))
    assert has_gap("I am [name]") and not compare_texts("I am [name]", "I am [nombre]", "en").errors


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Okay, Mr. Okafor. Take 20 mg on Monday.", {"Okafor": "person"}),
        (
            "en",
            "my name is ruth adler and i live in tulsa",
            {"ruth adler": "person", "tulsa": "place"},
        ),
        (
            "en",
            "born on the third of May, nineteen eighty",
            {"third of May, nineteen eighty": "date"},
        ),
        (
            "en",
            "It's at 42 Elm Street since 3/4/2019.",
            {"42 Elm Street": "place", "3/4/2019": "date"},
        ),
        (
            "en",
            "it is five five five oh one three four",
            {"five five five oh one three four": "telephone number"},
        ),
        ("en", "Your record number is AB-4471.", {"AB-4471": "record number"}),
        (
            "es",
            "Soy Juan de la Cruz y vivo en Toluca.",
            {"Juan de la Cruz": "person", "Toluca": "place"},
        ),
        (
            "es",
            "nací el doce de marzo de mil novecientos ochenta",
            {"doce de marzo de mil novecientos ochenta": "date"},
        ),
        ("en", "You may take one or two. I'm [name].", {}),
    ],
)
def test_suggestions(language, text, expected):
    assert {text[a:b]: kind for a, b, kind in suggestions_in(text, language)} == expected


def test_nothing_of_the_speech_is_left_under_a_tone():
    one, other = np.random.default_rng(0).integers(-9000, 9000, (2, 48_000), np.int16)
    parts = toned_parts([(11, 11.2), (11.3, 11.5), (20, 21)], start=10, seconds=3)
    assert parts == [(13_600, 26_400)]
    other[:13_600], other[26_400:] = one[:13_600], one[26_400:]
    assert np.array_equal(with_tone(one, parts), with_tone(other, parts))
    assert np.array_equal(with_tone(one, parts)[26_400:], one[26_400:])


def test_nobody_gets_neighbours_or_more_than_their_share():
    random = Random(2)
    for _ in range(100):
        starts = np.cumsum([random.uniform(1, 12) for _ in range(random.randrange(2, 60))])
        places = {n: (a, a + random.uniform(0.5, 12)) for n, a in enumerate(starts)}
        hearing, taken = Hearing(Layout(places, 3), 0.2), []
        for clip in random.sample(list(places), len(places)):
            if hearing.allows(clip):
                assert clip not in hearing.barred() or not taken
                hearing.add(places[clip])
                taken.append(clip)
        length = {clip: end - start for clip, (start, end) in places.items()}
        if len(taken) > 1:
            assert len(taken) <= len(places) / 5
            assert sum(length[clip] for clip in taken) <= sum(length.values()) / 5 + 1e-6
        for a, b in ((a, b) for a in taken for b in taken if a < b):
            assert b - a > 1 and places[b][0] - places[a][1] >= 3


def test_the_example():
    assert doctest.testmod(tokens) == doctest.testmod(typed_tags) == (0, 1)
