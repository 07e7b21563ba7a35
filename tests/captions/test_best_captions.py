import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.captions.methods import as_a_whole, as_fixed_live, live_captioner
from crowdscribe.captions.replay import fixed_words, replay
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.captions.words import TypedWord, time_to_say
from crowdscribe.engines.english import english_trigrams
from crowdscribe.engines.interface import HeardWord, PartialHypothesis

SPEECH = """the committee met on tuesday to discuss the new library which will open next spring
after a long debate the members agreed that children should be able to borrow books for free
and that the reading room would stay open until nine in the evening on every day of the week
several people asked about parking but the chair said that there was no money left for it"""
TEXT = SPEECH.split()
BEST = CaptionSettings()


def speech(words=TEXT):
    said, end = [], 0
    for word in words:
        said.append(HeardWord(end, end := end + 1.2 * time_to_say(word), word))
    return said


def typing(worker, places, lag=1.5, words=TEXT):
    said = speech()
    return [TypedWord(worker, said[at].end + lag, words[at]) for at in places if at < len(TEXT)]


def relay(lags=(1.5, 1.5, 1.5)):
    """Three typists take turns of eight words, which overlap by three."""
    return [
        word
        for number, lag in enumerate(lags)
        for first in range(5 * number, len(TEXT), 15)
        for word in typing(f"t{number}", range(first, first + 8), lag)
    ]


def hypotheses(said):
    return [PartialHypothesis([word], [], word.end, word.end) for word in said]


def captions(typed, heard=(), settings=BEST, model=True):
    trigrams = english_trigrams() if model else None
    return [word.word for word in as_fixed_live(settings, trigrams, typed, hypotheses(heard))]


@pytest.mark.parametrize("model", [True, False], ids=["trigram", "no language model"])
def test_overlapping_turns_give_every_word_once(model):
    assert captions(relay(), model=model) == TEXT


@pytest.mark.parametrize("hold", [5, 7.5, 11])
def test_the_point_of_fixing_loses_and_doubles_nothing(hold):
    typed = [word for lag in (1, 1.6, 2.4) for word in typing(f"lag {lag}", range(99), lag)]
    assert captions(typed, settings=CaptionSettings(chunk=hold)) == TEXT


@pytest.mark.parametrize("method", [Method.BEST, Method.ASTAR])
def test_a_forgotten_typists_waiting_words_are_never_fixed(method):
    captioner = live_captioner(CaptionSettings(method, min_votes=1), english_trigrams())
    for word in [*typing("a", range(4)), TypedWord("troll", 6, "idiots")]:
        captioner.add(word)
    assert "idiots" in [word.word for word in captioner.update(6).provisional]
    captioner.forget("troll")
    assert [word.word for word in captioner.update(math.inf).fixed] == TEXT[:4]


def test_a_lone_typist_is_shown_in_full():
    assert captions(typing("only", range(99))) == TEXT


def test_a_long_word_typed_in_the_first_moment_is_kept():
    assert captions([TypedWord("a", 0.1, "congratulations")]) == ["congratulations"]


def test_a_vote_threshold_drops_what_one_person_typed():
    typed = typing("a", range(8)) + typing("b", range(4, 12))
    assert captions(typed, settings=CaptionSettings(min_votes=2)) == TEXT[4:8]


def test_a_real_word_beats_a_slip_of_the_keys():
    slips = [{"library": "libary", "spring": "sprnig"}.get(word, word) for word in TEXT]
    assert captions(typing("a", range(20), words=slips) + typing("b", range(20))) == TEXT[:20]


def test_a_lone_typists_slips_are_mended_but_a_name_is_left_alone():
    slips = {"library": "libary", "spring": "sprnig", "discuss": "discsus", "tuesday": "zorblat"}
    typed = typing("a", range(20), words=[slips.get(word, word) for word in TEXT])
    assert captions(typed) == [*TEXT[:4], "zorblat", *TEXT[5:20]]


def test_someone_who_types_at_random_is_soon_ignored():
    generator = random.Random(0)
    nonsense = ["".join(generator.choices("asdfjkl", k=5)) for _ in TEXT]
    typed = relay() + typing("steady", range(99)) + typing("troll", range(99), words=nonsense)
    assert captions(typed)[-50:] == TEXT[-50:]


@pytest.mark.parametrize("careful", ["a", "b"])
def test_the_typist_who_has_been_right_wins_a_tie(careful):
    careless = "b" if careful == "a" else "a"
    errors = [word[::-1] + "x" if at % 2 and at < 60 else word for at, word in enumerate(TEXT)]
    right = TEXT[:]
    right[65], errors[65] = "zorblat", "zorblut"
    typed = typing("witness", range(60)) + typing(careful, range(99), words=right)
    assert captions(typed + typing(careless, range(99), words=errors)) == right


def test_captions_carry_on_when_the_typists_stop():
    assert captions(typing("a", range(10)), speech()) == TEXT


def test_typists_correct_the_recogniser_which_gives_their_words_its_times():
    heard = speech()
    for place, wrong in ((1, "comedy"), (9, "liberty"), (17, "the bait")):
        heard[place] = heard[place]._replace(word=wrong, rivals={wrong: 0.3, TEXT[place]: 0.1})
    words = as_fixed_live(BEST, english_trigrams(), relay((1.2, 2, 3)), hypotheses(heard))
    assert [word.word for word in words] == TEXT
    assert [word.end for word in words] == pytest.approx([w.end for w in speech()], abs=0.3)


def test_typists_far_behind_the_sound_are_not_taken_for_a_second_speaker():
    assert captions(relay((5, 5.5, 4.5)), speech())[-50:] == TEXT[-50:]


def test_a_word_that_the_recogniser_revises_is_not_fixed_twice():
    captioner = live_captioner(BEST, english_trigrams())
    captioner.hear(
        PartialHypothesis([], [HeardWord(0, 0.5, "hello"), HeardWord(9, 9.4, "there")], 0, 9.5)
    )
    assert [word.word for word in captioner.update(9.5).fixed] == ["hello"]
    captioner.hear(
        PartialHypothesis([HeardWord(0.1, 0.6, "yellow"), HeardWord(9, 9.5, "their")], [], 10, 10)
    )
    assert [word.word for word in captioner.update(math.inf).fixed] == ["their"]


def test_words_that_come_too_late_are_not_shown_out_of_place():
    captioner = live_captioner(BEST, english_trigrams())
    early = fixed_words(replay(captioner, typing("a", range(40))))
    for word in typing("dropped", range(20)):
        captioner.add(word)
    assert [word.word for word in early] == TEXT[:40]
    assert captioner.update(math.inf) == ([], [])


def test_a_whole_event_is_aligned_with_hindsight():
    words = as_a_whole(BEST, english_trigrams(), relay((1, 3.5, 2)), speech())
    assert [word.word for word in words] == TEXT


@pytest.mark.parametrize("method", Method)
def test_nothing_is_seen_ahead_of_the_clock(method):
    def updates_until(time, typed):
        captioner = live_captioner(CaptionSettings(method, chunk=5), english_trigrams())
        return [each for each in replay(captioner, typed, tick=1) if each[0] <= time]

    other_future = [word._replace(word="other") if word.time > 15 else word for word in relay()]
    assert updates_until(15, relay()) == updates_until(15, other_future)
    assert updates_until(20, relay()) != updates_until(20, other_future)


@pytest.mark.parametrize("method", Method)
def test_a_captioner_restored_at_every_update_gives_the_same_captions(method):
    settings, fixed, state = CaptionSettings(method), [], None
    for now in range(1, 50):
        captioner = live_captioner(settings, english_trigrams())
        if state:
            captioner.restore(json.loads(state))
        for word in sorted(relay(), key=lambda word: word.time):
            if now - 1 < word.time <= now:
                captioner.add(word)
        captioner.hear(
            PartialHypothesis([w for w in speech() if now - 1 < w.end <= now], [], now, now)
        )
        fixed += captioner.update(now).fixed
        state = json.dumps(captioner.state())
    unbroken = live_captioner(settings, english_trigrams())
    assert fixed == fixed_words(replay(unbroken, relay(), hypotheses(speech()), tick=1))
    assert len(fixed) > 20


def test_what_is_kept_does_not_grow_with_the_event():
    typed = [word._replace(time=word.time + 28 * lap) for lap in range(12) for word in relay()]
    captioner = live_captioner(BEST, english_trigrams())
    sizes = [len(json.dumps(captioner.state())) for _ in replay(captioner, typed, tick=2)]
    assert max(sizes[-40:]) < 1.2 * max(sizes[:40])


ANY_TYPING = st.lists(
    st.builds(
        TypedWord,
        st.sampled_from("abcd"),
        st.floats(0, 40),
        st.sampled_from(["the", "man", "sat", "21st", "?!", "猫が", "x" * 60]),
    ),
    max_size=40,
)


@pytest.mark.parametrize("method", Method)
@given(typed=ANY_TYPING)
def test_any_typing_gives_typed_words_in_order_of_time(method, typed):
    captioner = live_captioner(CaptionSettings(method), english_trigrams())
    words = fixed_words(replay(captioner, typed, tick=3))
    times = [time for word in words for time in (word.start, word.end)]
    assert times == sorted(times)
    assert {word.word for word in words} <= {
        *("the", "man", "sat", "twenty", "first", "猫", "が", "x" * 60)
    }
    assert captioner.idle
