import html
import unicodedata
from itertools import pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.formats.writers.subtitles.files import Cue, to_srt, to_webvtt

both_formats = pytest.mark.parametrize("write", [to_srt, to_webvtt])


def events(text):
    return list(pysubs2.SSAFile.from_string(text))


@both_formats
def test_a_player_reads_the_times_and_text_in_order(write):
    cues = [Cue(3599.9996, 3661.5, "¿Qué tal?"), Cue(5, 6, " "), Cue(0.25, 2, "Good\n\nday")]
    assert [(e.start, e.end, e.plaintext) for e in events(write(cues))] == [
        (250, 2000, "Good day"),
        (3_600_000, 3_661_500, "¿Qué tal?"),
    ]


@both_formats
@given(words=st.lists(st.text("abcé", min_size=1, max_size=20), min_size=1, max_size=60))
def test_a_long_cue_is_split_with_no_word_or_moment_lost(write, words):
    shown = events(write([Cue(1, 16, " ".join(words))]))
    screens = [event.plaintext.split("\n") for event in shown]
    assert all(len(lines) <= 2 and max(map(len, lines)) <= 42 for lines in screens)
    assert [word for event in shown for word in event.plaintext.split()] == words
    assert (shown[0].start, shown[-1].end) == (1000, 16000)
    assert all(earlier.end == later.start for earlier, later in pairwise(shown))


def test_lines_are_balanced():
    [event] = events(to_srt([Cue(0, 3, "We walked along the river until the sun went down")]))
    assert event.plaintext == "We walked along the river\nuntil the sun went down"


def test_a_script_without_spaces_breaks_between_whole_letters():
    text = "ที่นี่" * 60
    lines = [line for e in events(to_srt([Cue(0, 9, text)])) for line in e.plaintext.split("\n")]
    assert len(lines) > 2
    assert "".join(lines) == text
    assert all(unicodedata.category(line[0]) == "Lo" for line in lines)


def test_typed_markup_stays_text():
    cue = Cue(0, 2, r"<b>x</b> {\an8} a --> b &amp; c")
    assert unicodedata.normalize("NFKC", events(to_srt([cue]))[0].plaintext) == cue.text
    payload = to_webvtt([cue]).splitlines()[3]
    assert html.unescape(payload) == cue.text
    assert not set("<>") & set(payload)


def test_speakers_are_named():
    cues = [Cue(0, 1, "Hi", "Ana"), Cue(1, 2, "there", "Ana"), Cue(2, 3, "Hello", "B>o")]
    assert [e.plaintext for e in events(to_srt(cues))] == ["Ana: Hi", "there", "B＞o: Hello"]
    assert "<v Ana>there\n" in to_webvtt(cues)
    assert "<v B&gt;o>Hello\n" in to_webvtt(cues)
