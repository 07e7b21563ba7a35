"""What every method owes its caller, whatever was typed."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe import Answer, fuse
from crowdscribe.errors import InputError
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips, fuse_texts
from crowdscribe.fusion.settings import METHODS, Settings
from crowdscribe.fusion.workers.history import History
from crowdscribe.text.normalise import spoken_form

every_method = pytest.mark.parametrize("method", METHODS)
SENTENCE = "the old man walked down to the harbour before dawn"


def fused(*texts, **options):
    return fuse([("clip", f"w{n}", text) for n, text in enumerate(texts)], **options)["clip"]


@every_method
def test_the_consensus_is_right_where_no_single_answer_is(method):
    texts = [
        "the old men walked down to the harbour before dawn",
        "the old man walked to the harbour before dawn",
        "the old man walked down to the harbour before don uh",
    ]
    assert fused(*texts, method=method).text == SENTENCE


@every_method
def test_a_single_answer_comes_back_as_typed_and_less_sure_than_three_that_agree(method):
    typed = "Mr. Brown's 2nd boat sank, didn't it?"
    alone = fused(typed, method=method)
    assert (alone.text, alone.readable) == ("mister brown's second boat sank didn't it", typed)
    assert alone.used == 1
    assert alone.confidence < fused(typed, typed, typed, method=method).confidence < 1


@every_method
@pytest.mark.parametrize("texts", [[""], ["", " ", "[inaudible]", "..."]])
def test_a_clip_in_which_nobody_heard_words_is_empty(method, texts):
    consensus = fused(*texts, method=method)
    assert (consensus.text, consensus.readable, consensus.used) == ("", "", len(texts))


@every_method
def test_no_answers_give_no_clips(method):
    assert fuse([], method=method) == {}
    assert fuse([], method=method, budget=3) == {}


@every_method
@pytest.mark.parametrize(
    "spam", ["", "asdf jkl", *("buy the watches " * times for times in (3, 30, 1667))], ids=len
)
def test_one_spammer_changes_nothing(method, spam):
    consensus = fused(SENTENCE, spam, SENTENCE.title(), method=method)
    assert consensus.text == SENTENCE
    if method == "best" or len(spam) > 10_000:
        assert consensus.confidence > 0.6


@pytest.mark.parametrize("others", [[""], ["", ""], ["", "[inaudible]", ""]])
def test_best_prefers_a_sentence_to_any_number_of_blanks(others):
    assert fused(SENTENCE, *others).text == SENTENCE


@every_method
def test_answers_of_five_thousand_words_are_fused(method):
    draw = random.Random(0)
    words = draw.choices(f"{SENTENCE} and his dog ran after him barking at gulls".split(), k=5000)
    texts = [
        " ".join("oops" if place % 30 == 10 * worker else word for place, word in enumerate(words))
        for worker in range(3)
    ]
    assert fused(*texts, method=method).text.split() == words


@every_method
def test_forty_answers_are_fused(method):
    words = SENTENCE.split()
    texts = [" ".join([*words[: n % 10], f"um{'m' * n}", *words[n % 10 + 1 :]]) for n in range(40)]
    assert fused(*texts, method=method).text == SENTENCE


@every_method
@pytest.mark.parametrize(
    ("language", "right", "wrong", "also_wrong"),
    [
        ("es", "el niño comió piña aquí", "el nino comió piña aquí", "el niño comio piña aquí"),
        ("ru", "я иду домой сейчас", "я еду домой сейчас", "я иду домой"),
        ("hi", "मैं घर जा रहा हूँ", "में घर जा रहा हूँ", "मैं घर जा रही हूँ"),
        ("zh", "今天天气很好", "今天天器很好", "今天天气真好"),
    ],
)
@pytest.mark.parametrize("marked", [True, False])
def test_other_languages_survive_even_unmarked(method, language, right, wrong, also_wrong, marked):
    options = {"method": method, "language": language if marked else "en"}
    assert fused(wrong, right, also_wrong, **options).text == right


@every_method
def test_numbers_titles_and_labels_align_with_the_words(method):
    consensus = fused(
        "Speaker 1: Dr. Lee’s 21st well-known book [inaudible]",
        "doctor lee's twenty first well known book",
        "Doctor Lee's twenty-first well known book.",
        method=method,
    )
    assert all(len(set(slot.words)) == 1 for slot in consensus.slots[:-1])
    assert consensus.slots[-1].winner is None  # The tag is outvoted.
    assert consensus.text == "doctor lee's twenty first well known book"


@pytest.mark.parametrize(
    ("texts", "readable"),
    [
        (["Well, I met Anna.", "well i met anna", "WELL I MET ANNA"], "Well, I met Anna."),
        (
            ["It cost $5, Jon said.", *["it cost five dollars ben said"] * 3],
            "It cost $5, ben said.",
        ),
        (["Um, we left early.", *["we left early"] * 2], "We left early."),
        (["We left early.", *["we left early today"] * 2], "We left early today."),
        (["There is one.", *["But there is one"] * 2], "But there is one."),
        (["John has one.", *["But John has one"] * 2], "But John has one."),
        (["It is so um. We left.", *["it is so we left"] * 2], "It is so. We left."),
        (["He ran. Then we left.", *["he ran we left"] * 2], "He ran. We left."),
        (["See Mr. Lee, Ann.", *["see miss lee ann"] * 2], "See miss Lee, Ann."),
    ],
)
def test_readable_has_the_most_careful_answers_style(texts, readable):
    assert fused(*texts, method="rover").readable == readable


WORDS = st.sampled_from(["a", "the", "Cat", "cats", "sat,", "2", "on", "mat.", "ñu", "猫", "[x]"])
TABLES = st.dictionaries(
    st.tuples(st.sampled_from("xyz"), st.sampled_from("abcde")),
    st.lists(WORDS, max_size=6).map(" ".join),
    min_size=1,
).map(lambda texts: [Answer(*key, text) for key, text in texts.items()])


@every_method
@given(answers=TABLES, draw=st.randoms(use_true_random=False))
def test_row_order_changes_nothing_and_every_figure_is_in_range(method, answers, draw):
    result = fuse(answers, method=method)
    assert fuse(draw.sample(answers, len(answers)), method=method) == result
    for consensus in result.values():
        assert 0 <= consensus.confidence <= 1
        assert consensus.gain >= 0
        assert spoken_form(consensus.readable) == consensus.text
        assert Consensus.from_json(json.loads(json.dumps(consensus.to_json()))) == consensus
        for slot in consensus.slots:
            assert slot.winner in slot.words
            assert 0 <= slot.confidence + sum(chance for _, chance in slot.rivals) <= 1.001


@every_method
@given(answers=TABLES)
def test_a_clip_fused_alone_with_the_stored_history_is_as_in_the_whole_table(method, answers):
    history = learn_history(answers)
    stored = History.from_json(json.loads(json.dumps(history.to_json())))
    whole = fuse_texts(answers, Settings(method), history)
    for clip, text in whole.items():
        own = [answer for answer in answers if answer.clip == clip]
        assert fuse_clips(own, Settings(method), stored)[clip].text == text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "vote"}, "there is no method 'vote'"),
        ({"alpha": 2}, "alpha must be from 0 to 1"),
        ({"model": "models/es"}, "without the audio"),
        ({"budget": 0.5}, "at least 1"),
        ({"budget": float("nan")}, "at least 1"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        fused("hello", **options)


def test_too_many_answers_to_one_clip_are_refused():
    with pytest.raises(InputError, match="1,001 answers"):
        fused(*["hello"] * 1001)


@pytest.mark.parametrize("row", ["abc", ("c", "w"), ("c", "w", float("nan")), Answer(1, "w", "a")])
def test_a_row_of_another_shape_is_named(row):
    with pytest.raises(InputError, match="answer 2 is not three strings"):
        fuse([["c", "w", "fine"], row])
