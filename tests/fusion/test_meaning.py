"""A consensus says what its answers said."""
# ruff: noqa: E501

from random import Random

import pytest

from crowdscribe import Answer, fuse, score
from crowdscribe.fusion.settings import METHODS
from crowdscribe.text.normalise import spoken_form, spoken_words

every_method = pytest.mark.parametrize("method", METHODS)


def fused(texts, method="best", language="en"):
    rows = [("clip", f"w{number}", text) for number, text in enumerate(texts)]
    return fuse(rows, method=method, language=language)["clip"]


@every_method
@pytest.mark.parametrize(
    ("language", "texts", "right"),
    [
        ("en", ["He doesn't smoke.", *["He doesnt smoke.", "He does not smoke."] * 2], "He doesn't smoke."),
        ("en", ["She hasn't paid.", "She has not paid."] * 2, "She has not paid."),
        ("en", ["I can't go.", "I cannot go.", "I can not go.", "I can go.", "I can go."], "I can not go."),
        ("en", ["I'm in.", "I am in."] * 2 + ["Time in."] * 3, "I am in."),
        ("en", ["An e-mail.", "An email.", "An email.", "A female.", "A female."], "An email."),
        ("en", ["Send 1,800.", "Send 1,800.", "Send 1800.", "Send 800.", "Send 800."], "Send 1,800."),
        ("en", ["Take .5 mg.", "Take 0.5 mg.", "Take .5 mg.", "Take 5 mg.", "Take 5 mg."], "Take .5 mg."),
        ("en", ["Take 25 mg."] * 3 + ["Take 35 mg.", "Take 30 mg.", "Take 30 mg.", "Take 31 mg."], "Take 25 mg."),
        ("en", ["Keep it <5 mg and >2 mg."] * 3, "Keep it <5 mg and >2 mg."),
        ("en", ["At 10:30 a.m.", "at 10:30 am", "at 10.30 AM"], "At 10:30 a.m."),
        ("en", ["Doctor: Any pain? Patient: No."] * 2 + ["Any pain? No."], "Any pain? No."),
        ("en", ["I take [inaudible] daily."] * 2 + ["I take daily."], "I take [inaudible] daily."),
        ("en", ["Take (unclear), then rest.", "Take two then rest", "Take two then rest"], "Take two, then rest."),
        ("fr", ["Il a pris 25 mg.", *["il a pris 20,5 mg"] * 2], "Il a pris 20,5 mg."),
        ("de", ["Es sind 5 Grad.", *["Es sind -5 Grad."] * 2], "Es sind -5 Grad."),
        ("es", ["Tome 1 pastilla.", "Tome 1 pastilla.", "tome una pastilla"], "Tome una pastilla."),
        ("zh", ["我有3个苹果。", "我有三个苹果", "我有3个苹果"], "我有3个苹果。"),
    ],
)  # fmt: skip
def test_spellings_of_one_thing_win_together_and_whole(method, language, texts, right):
    consensus = fused(texts, method, language)
    assert consensus.readable == right
    assert consensus.text == spoken_form(right, language)


@every_method
def test_another_spelling_of_a_contraction_raises_no_doubt(method):
    assert fused(["I'm here now."] * 3 + ["I am here now."] * 2, method).confidence > 0.9


@every_method
def test_a_gap_stays_for_readers_and_lowers_the_confidence(method):
    gap = fused(["I take [inaudible] daily", "I take [unclear] daily", "I take (?) daily"], method)
    assert (gap.text, gap.has_gap) == ("i take daily", True)
    assert [word.text for word in gap.words] == ["i", "take", "daily"]
    assert gap.confidence <= 0.75
    sound = fused(["I take it [laughs] daily"] * 3, method)
    assert (sound.readable, sound.has_gap) == ("I take it [laughs] daily", False)
    assert sound.confidence > 0.9


def test_a_mixed_clip_is_marked_so():
    text = "Take 2.5 mg … ¿Son 2 pastillas?"
    answers = [Answer("a", worker, text, language="Mixed") for worker in "xyz"]
    consensus = fuse(answers, language="es")["a"]
    assert (consensus.language, consensus.readable) == ("mixed", text)
    assert consensus.text == "take two point five mg son dos pastillas"


FILLERS = [
    "we",
    "saw",
    "the",
    "nurse",
    "about",
    "it",
    "really",
    "then",
    "Dr. Lee",
    "Main St.",
    "well,",
]
NEGATIONS = [["doesn't", "doesnt", "does not"], ["can't", "cannot", "can not"], ["never"], ["not"]]
NUMBERS = [
    ["1800", "1,800", "eighteen hundred", "one thousand eight hundred"],
    [".5 mg", "0.5 mg", "point five milligrams"],
    ["$3 billion", "three billion dollars"],
    ["10:30 a.m.", "10.30 AM", "ten thirty am"],
    ["105", "a hundred and five", "one hundred five"],
    ["-5", "minus five"],
    ["25", "twenty-five"],
    ["10-15", "ten to fifteen"],
]
OTHERS = [["[inaudible]", "(inaudible)"], ["e-mail", "email"], ["I'm", "I am"], ["<", "less than"]]


def careless(random, spellings):
    """An answer with one of these spellings, among words that are dropped, moved or misheard."""
    words = [word if random.random() < 0.7 else random.choice(["", *FILLERS]) for word in FILLERS]
    words.insert(random.randint(3, 6), random.choice(spellings))
    return " ".join(filter(None, words))


def fused_clips(clips, method):
    rows = [(str(at), f"w{n}", text) for at, own in enumerate(clips) for n, text in enumerate(own)]
    return [one for _, one in sorted(fuse(rows, method=method).items(), key=lambda p: int(p[0]))]


@every_method
def test_answers_that_agree_give_what_they_typed(method):
    random = Random(1)
    typing = [*FILLERS, *(each for kind in NEGATIONS + NUMBERS + OTHERS for each in kind)]
    texts = [" ".join(random.choices(typing, k=random.randint(1, 8))) for _ in range(150)]
    found = fused_clips([[text] * random.randint(1, 4) for text in texts], method)
    assert [consensus.readable for consensus in found] == texts


@every_method
def test_a_negation_or_a_number_that_all_have_is_there_once(method):
    random = Random(2)
    kinds = random.choices(NEGATIONS + NUMBERS, k=300)
    clips = [[careless(random, kind) for _ in range(random.randint(2, 7))] for kind in kinds]
    fillers = {*spoken_words(" ".join(FILLERS)), "saint", "drive", "street", "does", "can"}

    def gist(text):
        return " ".join(word for word in spoken_words(text) if word not in fillers)

    for kind, texts, consensus in zip(kinds, clips, fused_clips(clips, method), strict=True):
        assert gist(consensus.text) in map(gist, kind), texts


@every_method
def test_rival_numbers_never_make_a_third(method):
    random = Random(3)
    clips = [
        [f"pay {random.choice(rivals)} now" for _ in range(random.randint(2, 7))]
        for _ in range(200)
        for rivals in [[random.choice([n, n % 100, n / 10]) for n in random.sample(range(3000), 4)]]
    ]
    for texts, consensus in zip(clips, fused_clips(clips, method), strict=True):
        assert any(score({"a": text}, {"a": consensus.text}).wer == 0 for text in texts), texts


@every_method
def test_readable_and_text_say_the_same(method):
    random = Random(4)
    kinds = [*NEGATIONS, *NUMBERS, *OTHERS, *([word, ""] for word in FILLERS), ["20", "$3"], ["ms"]]
    clips = [
        [" ".join(map(random.choice, said)) for _ in range(random.randint(2, 5))]
        for said in (random.choices(kinds, k=6) for _ in range(300))
    ]
    for consensus in fused_clips(clips, method):
        assert spoken_form(consensus.readable) == consensus.text
        assert "inaudible" not in consensus.text


def test_a_word_that_all_have_stays_where_negations_are_not_known():
    texts = ["hän ei oikein tule nyt", "hän oikein ei tule nyt", "hän oikein tule ei nyt"]
    assert fused(texts, "rover", "fi").text.split().count("ei") == 1


@every_method
@pytest.mark.parametrize(
    "texts",
    [
        ["He's a nonsmoker", "He is no smoker", "He isn't a smoker"],
        ["He is a non-smoker.", "He is not a smoker.", "He is no smoker."],
        ["She cannot go", "She's unable to go", "She isn't able to go"],
        ["It's not possible", "It isn't possible", "It's impossible", "It is impossible", "It's impossible"],
        ["The pulse was not present", "The pulse was absent", "The pulse wasn't there", "The pulse is absent"],
    ],
)  # fmt: skip
def test_a_negation_inside_a_word_is_not_spliced_with_one_outside(method, texts):
    said = fused(texts, method).text
    assert any(score({"a": text.replace("pulse is", "pulse was")}, {"a": said}).wer == 0 for text in texts), said  # fmt: skip


def test_readable_divides_digits_as_most_did():
    assert "25 mg" in fused(["Take 20 5 mg pills.", *["take 25 mg pills"] * 2]).readable


def test_a_chant_of_number_words_is_fused():
    assert fused(["hundred " * 1100, "a hundred", "100"]).text == "a hundred"


@pytest.mark.parametrize("marks", [["English", "Spanish", "Spanish"], ["en/es"] * 2, [None] * 2])
def test_a_clip_is_mixed_where_its_marks_allow_and_its_sentences_show_it(marks):
    def language(text):
        answers = [Answer("a", str(n), text, language=mark) for n, mark in enumerate(marks)]
        return fuse(answers, language="es")["a"].language

    assert language("Take 2.5 mg. ¿Son 2 pastillas?") == "mixed"
    if "en/es" not in marks:
        assert language("Tome 2,5 mg. ¿Son 2 pastillas? Son 5 mg. Use Windows 10.") == "es"
