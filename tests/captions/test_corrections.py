import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.captions.corrections import Correction, Corrections, is_doubtful
from crowdscribe.captions.lines import shown_text
from crowdscribe.captions.words import CaptionWord
from crowdscribe.text.normalise import spoken_words


def captions(text, start=0.0):
    """Half a second a word. A ~ marks a doubt."""
    words = []
    for written in text.split():
        sure, written = 0.5 if written[0] == "~" else 0.99, written.removeprefix("~")
        for later, said in enumerate(spoken_words(written)):
            at = start + len(words) / 2
            words.append(CaptionWord(at, at + 0.5, said, 0, "" if later else written, sure))
    return words


def mended(text, *corrections, start=0.0, terms=()):
    made = Corrections([Correction(*one) for one in corrections], "en", terms)
    return shown_text(made.applied(captions(text, start)))


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        ((0.5, 1, "paid", "owed"), "We owed $25 for it. Then we left."),
        ((1, 2.5, "$25", "$35"), "We paid $35 for it. Then we left."),
        ((2.5, 3.5, "for it.", "in all"), "We paid $25 in all. Then we left."),
        ((3, 3.5, "it.", "it"), "We paid $25 for it Then we left."),
        ((3.5, 4, "Then", "so"), "We paid $25 for it. So we left."),
        ((3.5, 4, "Then", ""), "We paid $25 for it. we left."),
        ((4, 4.5, "we", "<b>we</b> all"), "We paid $25 for it. Then <b>we</b> all left."),
    ],
)
def test_a_correction_replaces_its_own_words_alone(correction, expected):
    assert mended("We paid $25 for it. Then we left.", correction) == expected


def test_it_finds_words_that_have_moved_or_changed_since_they_were_shown():
    correction = (1, 1.5, "cat", "hat")
    assert mended("I saw cat prints", correction, start=0.35) == "I saw hat prints"
    assert mended("I saw cap prints", correction, start=0.1) == "I saw hat prints"
    assert mended("I saw hat prints", correction, start=0.18) == "I saw hat prints"
    assert mended("I saw", correction) == "I saw hat"


def test_the_later_of_two_stands_and_confirming_a_word_clears_its_doubt():
    assert mended("a b c", (0.5, 1.5, "b c", "d"), (0.5, 1.5, "d", "e f")) == "a e f"
    words = Corrections([Correction(0, 0.5, "Yes", "Yes")], "en").applied(captions("~Yes ~no"))
    assert [(word.shown, is_doubtful(word)) for word in words] == [("Yes", False), ("no", True)]


@pytest.mark.parametrize(
    ("heard", "text", "later", "expected"),
    [
        ("Shivon,", "Siobhan,", "Ask Shivon. Shivon's here", "Ask Siobhan. Siobhan's here"),
        ("Dr. Okafur", "Dr. Okafor", "and Ockafur and okafor", "and Okafor and Okafor"),
        ("cooper netties", "Kubernetes", "run cooper netties now", "run Kubernetes now"),
        ("she won", "Siobhan", "ask ~she won why she won", "ask Siobhan why she won"),
        ("Mark", "Marc", "so Mark can mark it. Mark it", "so Marc can mark it. Mark it"),
        ("Shivon", "Siobhan", "a shiver, a ~shovel, Simon", "a shiver, a shovel, Simon"),
        ("Paris", "Tbilisi", "off to Paris", "off to Paris"),
        ("their", "there", "in ~their house", "in their house"),
        ("hawks", "hawk", "two ~hawks", "two hawks"),
        ("15", "50", "just ~15", "just 15"),
    ],
)
def test_a_name_is_right_from_then_on_and_is_forced_on_nothing_else(heard, text, later, expected):
    assert mended(later, (20, 21, heard, text), start=30) == expected
    assert mended(later, (20, 21, heard, text)) == later.replace("~", "")


def test_a_glossarys_term_is_never_taken_for_a_mishearing():
    assert mended("ask Shivon", (0, 1, "Shivon", "Siobhan"), start=9, terms=["Shivon"]) == (
        "ask Shivon"
    )


def test_a_slip_in_a_name_is_unlearned_when_it_is_mended():
    slip, mend = (0, 1, "Shivon", "Siobahn"), (0, 1, "Siobahn", "Siobhan")
    assert Corrections([Correction(*slip), Correction(*mend)], "en").names == ["Siobhan"]
    assert mended("ask Shivon", slip, mend, start=9) == "ask Siobhan"


@given(st.floats(0, 6), st.floats(0, 3), st.text(max_size=12), st.text(max_size=12))
def test_any_correction_keeps_every_word_and_time(start, seconds, heard, text):
    words = captions("We paid $25 to ~Shivon for it.")
    after = Corrections([Correction(start, start + seconds, heard, text)], "en").applied(words)
    assert [word[:4] for word in after] == [word[:4] for word in words]
