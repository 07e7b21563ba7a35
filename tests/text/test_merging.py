import random

import pytest

from crowdscribe.text.merging import merge


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "text", "clashed"),
    [
        ("we bot bred", "we bought bred", "We bot bread.", "We bought bread.", False),
        ("take Zarelto now", "take Xarelto now", "Take the relto now.", "Take Xarelto now.", True),
        ("I do like it", "I do love it", "I do not like it", "I do not love it", False),
        ("a b c", "a x c", "a y c", "a x c", True),
        ("a b c", "a x c d", "a x c", "a x c d", False),
        ("a b c d", "a b c d e", "a b", "a b e", True),
        ("", "typed", "drafted", "typed", True),
        ("我们买了面包", "我们卖了面包", "他们买了面包。", "他们卖了面包。", False),
        ("שלום לכם חברים", "שלום לכן חברים", "שלום לכם חברות", "שלום לכן חברות", False),
    ],
)
def test_each_side_keeps_its_changes_and_ours_wins_a_clash(base, ours, theirs, text, clashed):
    assert merge(base, ours, theirs) == (text, clashed)


def test_changes_to_different_halves_are_both_kept():
    chance = random.Random(1)

    def changed(words, mark):
        choices = [[[word], [word], [], [word + mark], [word, mark + word]] for word in words]
        return [word for one in choices for word in chance.choice(one)]

    for _ in range(300):
        left, right = [f"l{n}" for n in range(4)], [f"r{n}" for n in range(4)]
        middle = [f"m{n}" for n in range(9)]
        ours, theirs = changed(left, "x"), changed(right, "y")
        versions = [(left, right), (ours, right), (left, theirs), (ours, theirs)]
        *sides, both = (" ".join([*first, *middle, *last]) for first, last in versions)
        assert merge(*sides) == (both, False)
