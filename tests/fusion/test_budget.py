from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe import fuse
from crowdscribe.fusion.buying.budget import Prospect, clips_to_extend, expected_wer
from crowdscribe.fusion.settings import METHODS
from tests.fusion.crowds import simulated_crowd

_, ANSWERS = simulated_crowd({f"w{n}": 0.12 for n in range(7)}, clips=30)


def split(answers, fused):
    """The answers that were bought, being each clip's first, and the others."""
    seen = dict.fromkeys(fused, 0)
    bought, rest = [], []
    for answer in answers:
        seen[answer.clip] += 1
        (bought if seen[answer.clip] <= fused[answer.clip].used else rest).append(answer)
    return bought, rest


@pytest.mark.parametrize("budget", [1, 1.5, 2, 2.1, 3.5, 7, 100])
def test_no_more_is_spent_than_the_budget(budget):
    used = [one.used for one in fuse(ANSWERS, budget=budget).values()]
    assert len(used) == 30
    assert min(used) >= min(int(budget), 2)
    assert 0.9 * min(budget, 4) * 30 <= sum(used) <= budget * 30


@pytest.mark.parametrize("method", METHODS)
def test_what_was_not_bought_is_never_looked_at(method):
    fused = fuse(ANSWERS, method=method, budget=3.2)
    bought, rest = split(ANSWERS, fused)
    assert fused == fuse(bought, method=method)
    spoilt = [replace(one, text="nonsense", worker=f"other {one.worker}") for one in rest]
    assert fuse(bought + spoilt, method=method, budget=3.2) == fused


def test_the_doubtful_clip_gets_the_answers():
    sure = [(clip, f"w{n}", "good morning to you all") for clip in "abc" for n in range(5)]
    texts = [
        "the tide turned",
        "that I'd earned",
        "the tight urn",
        "the tied term",
        "the tide turned",
    ]
    fused = fuse(sure + [("d", f"w{n}", text) for n, text in enumerate(texts)], budget=2.5)
    assert [one.used for one in fused.values()] == [2, 2, 2, 4]


def test_money_for_a_clip_that_has_no_more_answers_goes_to_another():
    rows = [("short", "a", "one thing"), ("short", "b", "quite another")]
    rows += [("long", f"w{n}", f"the {word} sat") for n, word in enumerate(["cat", "hat", "bat"])]
    assert [one.used for one in fuse(rows, budget=2.5).values()] == [3, 2]


PROSPECTS = st.dictionaries(
    st.text("abc", max_size=3), st.builds(Prospect, st.integers(1, 8), st.floats(0, 0.5))
)


@given(PROSPECTS, st.integers(2, 8), st.integers(-2, 30), st.integers(0, 20))
def test_the_policy_keeps_to_its_limits_and_takes_the_most_useful(clips, maximum, left, waiting):
    chosen = clips_to_extend(clips, maximum, left, waiting)
    assert len(set(chosen)) == len(chosen) <= max(left, 0)
    assert all(clips[name].used < maximum for name in chosen)
    passed_over = [
        one.gain for name, one in clips.items() if name not in chosen and one.used < maximum
    ]
    assert all(clips[name].gain >= max(passed_over, default=0) for name in chosen)


def test_money_is_kept_for_the_clips_still_to_come():
    clips = {f"clip{n}": Prospect(2, n / 100) for n in range(1, 11)}
    assert len(clips_to_extend(clips, 7, 20, waiting=90)) < len(clips_to_extend(clips, 7, 20)) / 2


def test_the_first_clips_to_finish_get_nothing_for_being_first():
    assert clips_to_extend({"easy": Prospect(2, 0.004)}, 4, 5, waiting=9) == []
    assert clips_to_extend({"hard": Prospect(2, 0.1)}, 4, 5, waiting=9) == ["hard"]


def test_more_answers_lower_the_expected_wer():
    few, many = (expected_wer(fuse(ANSWERS, budget=each).values()) for each in (2, 4))
    assert 0 < many < few
