"""Captions say what was typed, though they get it a word at a time."""

import json
from random import Random

import pytest

from crowdscribe.captions.methods import as_fixed_live, live_captioner
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.english import english_trigrams

every_method = pytest.mark.parametrize("method", list(Method))


def captioned(method, texts, start=1, apart=0.1):
    typed = [
        TypedWord(f"w{number}", start + apart * number + 3 * place / len(text.split()), word)
        for number, text in enumerate(texts)
        for place, word in enumerate(text.split())
    ]
    words = as_fixed_live(CaptionSettings(method), english_trigrams(), typed)
    return " ".join(word.word for word in words)


@every_method
@pytest.mark.parametrize(
    ("texts", "right"),
    [
        (["I do not take .5 mg", "I don't take .5 mg"], "i don't take point five mg"),
        (["it cost $3 billion then"] * 2, "it cost three billion dollars then"),
        (["wait 10-15 days", "wait 10 - 15 days"], "wait ten to fifteen days"),
        (["on Main St. near St. Paul"] * 2, "on main street near saint paul"),
        (["meet at 10:00 a.m. now", "meet at 10 am now"], "meet at ten am now"),
        (["send 1800 boxes", "send 1,800 boxes"], "send eighteen hundred boxes"),
        (["Doctor: any [no speech] pain Patient: no"] * 2, "any pain no"),
        (["ask the Doctor: is it bad"] * 2, "ask the doctor is it bad"),
        (["so [someone talks over the speaker here] yes"] * 2, "so yes"),
    ],
)
def test_words_are_read_together_and_spellings_agree(method, texts, right):
    assert captioned(method, texts) == right


@every_method
def test_rival_negations_and_numbers_are_not_spliced(method):
    random = Random(1)
    for rivals in [["not", "never"], ["twenty five", "thirty", "fifteen", "thirty six"]] * 10:
        chosen = random.choices(rivals, k=random.randint(2, 4))
        text = captioned(method, [f"he said we had {each} left over" for each in chosen])
        assert text in [f"he said we had {each} left over" for each in chosen]


@every_method
def test_a_restart_between_two_words_still_reads_them_together(method):
    before, after = (live_captioner(CaptionSettings(method), None) for _ in range(2))
    for typist in "ab":
        before.add(TypedWord(typist, 1, "$3"))
    after.restore(json.loads(json.dumps(before.state())))
    for typist in "ab":
        after.add(TypedWord(typist, 2, "billion"))
    assert [word.word for word in after.update(100).fixed] == ["three", "billion", "dollars"]


@every_method
def test_negations_in_different_places_give_one(method):
    texts = ["I have no pain today", "I don't have pain today", "I never have pain today"]
    assert captioned(method, texts, apart=0.3) in [text.lower() for text in texts]


@every_method
@pytest.mark.parametrize(
    ("texts", "phrase"),
    [
        (["he doesn't smoke now", "he does not smoke now", "he doesnt smoke now"], "doesn't"),
        (["it cost $3 billion then"] * 3, "three billion dollars"),
        (["he is not ill now"] * 3, "not"),
    ],
)
def test_a_chunks_edge_neither_drops_nor_repeats_them(method, texts, phrase):
    for tenths in range(120, 151, 3):
        assert captioned(method, texts, tenths / 10, apart=0.3).count(phrase) == 1, tenths
