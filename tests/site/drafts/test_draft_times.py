from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.fusion.drafts.times import times_from_draft

DRAFT = Draft(
    (DraftWord("In", 1, 1.2), DraftWord("1984,", 1.2, 2.4), DraftWord("rain", 4, 4.5)),
)


def spans(text):
    return times_from_draft(text.split(), DRAFT, "en", 6).spans


def test_a_written_word_shares_its_time_among_its_spoken_ones():
    first, nineteen, _, four, rain = spans("in nineteen eighty four rain")
    assert [*first, nineteen[0], four[1], *rain] == pytest.approx([1, 1.2, 1.2, 2.4, 4, 4.5])


def test_a_misheard_word_keeps_its_time_and_a_missed_one_takes_the_pause():
    assert spans("in nineteen eighty four reign")[-1] == pytest.approx((4, 4.5))
    assert spans("in nineteen eighty four no rain")[-2] == pytest.approx((2.4, 4))


def test_a_draft_without_times_gives_none():
    assert times_from_draft(["in"], Draft.of_text("in"), "en", 6) == ([], 0)


WORDS = st.sampled_from(["a", "rain", "fell", "on", "us"])
TIMES = st.none() | st.floats(0, 7)


@given(st.lists(WORDS, max_size=8), st.lists(st.builds(DraftWord, WORDS, TIMES, TIMES), max_size=8))
def test_times_are_in_order_and_inside_the_clip_whatever_the_draft(words, drafted):
    found = times_from_draft(words, Draft(tuple(drafted)), "en", 6).spans
    assert len(found) in (0, len(words))
    edges = [0, *(edge for span in found for edge in span), 6]
    assert all(earlier <= later + 1e-9 for earlier, later in pairwise(edges))
