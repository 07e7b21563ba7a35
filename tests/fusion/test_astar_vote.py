import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from crowdscribe.fusion.astar.alignment import PARTIAL_CAPTIONS, AstarSettings
from crowdscribe.fusion.astar.vote import fuse_by_astar
from crowdscribe.text.ngrams.kneser_ney import kneser_ney


def fused(texts, *settings, **options):
    columns = fuse_by_astar([text.split() for text in texts], *settings, **options)
    return " ".join(column.winner for column in columns if column.winner)


def made_up_words(count, seed=0):
    generator = random.Random(seed)
    vocabulary = ["".join(generator.choices("aeioubdklmnprst", k=5)) for _ in range(800)]
    return generator.choices(vocabulary, k=count)


def with_slips(words, typist, typists):
    """Each typist drops or spoils other places than the rest, so the majority is always right."""
    turn = 3 * typists
    slips = {3 * typist: "", 3 * typist + turn: "zzz"}
    return " ".join(slips.get(place % (2 * turn), word) for place, word in enumerate(words))


def test_the_papers_figure_3():
    captions = [
        "so now what i want to do is introduce some of the",
        "what i wanna do is introduce some of the aspects of the class",
        "so now what i want to do is is introduce some of the aspects of the class",
        "so now what i want to do is introduce",
        "so now what i want to do is introduce some of the operational of the class",
        "so i want to introduce some of the operational aspects of the clas",
    ]
    assert fused(captions, PARTIAL_CAPTIONS) == (
        "so now what i want to do is introduce some of the operational aspects of the class"
    )


def test_the_threshold_counts_people_whatever_their_weight():
    captions = ["well good day", "good day", "day"]
    assert fused(captions, PARTIAL_CAPTIONS, weights=[9, 0.1, 0.1]) == "good day"
    assert fused(captions, AstarSettings(min_votes=1)) == "well good day"


def test_in_whole_transcripts_a_gap_votes():
    assert fused(["well good day", "good day", "good day"]) == "good day"


def test_one_reliable_worker_outvotes_two_careless_ones():
    typed = [["red"], ["read"], ["read"]]
    [column] = fuse_by_astar(typed, weights=[3, 1, 1])
    assert (column.words, column.winner, column.share) == (("red", "read", "read"), "red", 0.6)
    assert fuse_by_astar(typed)[0].winner == "read"


def test_the_language_model_breaks_ties_from_either_side():
    model = kneser_ney([["the", "sea", "is"], ["see", "you"], ["i", "see"]] * 3)
    assert fused(["the sea", "the see"], language_model=model) == "the sea"
    assert fused(["i sea", "i see"], language_model=model) == "i see"
    assert fused(["oh sea you", "oh see you"], language_model=model) == "oh see you"
    assert fused(["i sea", "i sea", "i see"], language_model=model) == "i sea"


@given(
    st.lists(st.tuples(st.text("ab ", max_size=9), st.sampled_from([0.1, 0.2, 0.7])), max_size=5),
    st.randoms(use_true_random=False),
)
def test_the_order_of_the_answers_changes_nothing(answers, generator):
    results = []
    for rows in (answers, generator.sample(answers, len(answers))):
        columns = fuse_by_astar([text.split() for text, _ in rows], weights=[w for _, w in rows])
        results.append([(column.winner, column.share) for column in columns])
    assert results[0] == results[1]


@pytest.mark.parametrize(("texts", "text"), [([], ""), (["", ""], ""), (["good day"], "good day")])
def test_no_answer_or_one_is_enough(texts, text):
    assert fused(texts) == text


@pytest.mark.parametrize(("typists", "length"), [(30, 200), (70, 20), (3, 5_000), (7, 5_000)])
def test_many_answers_and_long_ones_are_fused(typists, length):
    words = made_up_words(length)
    assert fused([with_slips(words, typist, typists) for typist in range(typists)]).split() == words


@pytest.mark.parametrize("essays", [1, 2])
def test_pasted_essays_do_not_spoil_the_short_answers(essays):
    words = made_up_words(30)
    pasted = [" ".join(made_up_words(5_030)[30 + 7 * n :]) for n in range(essays)]
    assert fused([with_slips(words, typist, 5) for typist in range(5)] + pasted).split() == words


def test_a_long_event_is_cut_at_its_pauses():
    words = made_up_words(3_000)
    typed = [[i for i in range(len(words)) if (i // 4 + typist) % 3] for typist in range(3)]
    times = [[i / 3 + i // 100 * 5 + 0.1 * n for i in own] for n, own in enumerate(typed)]
    captions = [" ".join(words[i] for i in own) for own in typed]
    caption = fused(captions, PARTIAL_CAPTIONS, times=times).split()
    assert Levenshtein.distance(caption, words) < len(words) / 100
