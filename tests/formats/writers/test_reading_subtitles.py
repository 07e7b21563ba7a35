"""Subtitles break where a reader expects, and stay for long enough."""

from itertools import accumulate, pairwise

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.formats.writers.subtitles.files import Cue
from crowdscribe.formats.writers.subtitles.lines import lines_of
from crowdscribe.formats.writers.subtitles.pacing import MOST_SHIFT_SECONDS, paced
from tests.formats.writers.passages import VISIT, passage, written

# Each with a bar between its words.
UNSPACED = {
    "th": "วันนี้|ฉัน|ไป|โรงพยาบาล|เพื่อ|พบ|แพทย์|เกี่ยวกับ|อาการ|ปวด|ศีรษะ|และ|เดิน|กลับ|บ้าน|",
    "zh": "我们|今天|下午|在|图书馆|讨论|经济|的|发展，|然后|去|医院|看望|朋友。|",
    "ja": "今日|は|天気|が|いい|ので、|公園|へ|散歩|に|行きましょう。|",
}


def shown(passages, seconds=0, remarks=None):
    text = written("srt", passages, seconds, remarks).decode()
    return list(pysubs2.SSAFile.from_string(text, format_="srt"))


@pytest.mark.parametrize("language", UNSPACED)
@pytest.mark.parametrize("skipped", range(6))
def test_no_line_or_cue_breaks_inside_a_word_of_a_script_without_spaces(language, skipped):
    words = (UNSPACED[language] * 5).split("|")[skipped:]
    cues = shown([passage("".join(words), language=language, pace=0.2)])
    lines = [line for cue in cues for line in cue.plaintext.split("\n")]
    assert "".join(lines) == "".join(words) and len(cues) > 1
    assert set(accumulate(map(len, lines))) <= set(accumulate(map(len, words)))
    assert language == "th" or (max(map(len, lines)) <= 21 and len(lines) > len(cues))


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("en", "She had taken the tablets\nbecause the pain in her knee came back"),
        ("en", "When it hurts,\ntake two of the small white tablets"),
        ("en", "Yesterday we all talked\nwith Dr. Brown and his sister"),
        ("es", "Me duele mucho la cabeza\ncuando me levanto por la mañana"),
        ("fr", "Vous avez encore mal ce matin ?\nOui, un peu moins qu'hier."),
    ],
)
def test_lines_break_between_phrases(language, lines):
    [cue] = shown([passage(lines.replace("\n", " "), language=language)])
    assert cue.plaintext == lines


@pytest.mark.parametrize(
    ("language", "word"),
    [("zh", "社会主义"), ("zh", "冬奥会"), ("th", "เหมาะสม"), ("th", "ดำเนินงาน")],
)
def test_a_compound_that_icu_lacks_is_kept_whole(language, word):
    lines = lines_of(word * 15, language)
    assert len(lines) > 1 and not any(line.replace(word, "") for line in lines)


@pytest.mark.parametrize(
    "text",
    [
        "I am sorry to hear that. Are you taking any medicines at the moment?",
        "It can be done here. Which number should we call with the result?",
    ],
)
def test_no_line_ends_with_the_first_words_of_the_next_sentence(text):
    cues = shown([passage(text, speaker="Doctor")])
    assert not any(". " in line for cue in cues for line in cue.plaintext.split("\n"))


def test_cues_of_unpunctuated_speech_break_between_phrases():
    first = "we drove to the old house at the end of the road"
    second = "because my mother wanted to see the garden again"
    cues = shown([passage(f"{first} {second}")])
    assert [cue.plaintext.replace("\n", " ") for cue in cues] == [first, second]


def test_a_quick_line_stays_into_the_silence_or_else_comes_early():
    quick, remarks = "Thirty-four letters to read, okay?", []
    turns = [passage(quick, 1, pace=0.2), passage(quick, 10, pace=0.27), passage("Yes.", 11.7)]
    cues = shown(turns, 12.5, remarks)
    assert [(cue.start, cue.end) for cue in cues] == [(1000, 3000), (9700, 11700), (11700, 12500)]
    assert not remarks


def test_speech_that_is_too_fast_loses_no_word_and_is_reported():
    text, remarks = " ".join(["Nobody could read all this."] * 8), []
    cues = shown([passage(text, pace=0.1)], remarks=remarks)
    assert " ".join(cue.plaintext for cue in cues).split() == text.split()
    assert remarks == [f"The speech is too fast to read in {len(cues)} subtitles."]


@given(st.lists(st.tuples(st.floats(0, 2), st.floats(0.1, 5), st.integers(1, 76)), max_size=8))
def test_pacing_keeps_the_order_stays_near_the_speech_and_hurries_nobody_more(turns):
    spoken, reached = [], 0
    for pause, seconds, letters in turns:
        spoken.append(Cue(reached + pause, reached := reached + pause + seconds, "x" * letters))
    cues = paced(spoken, reached)
    edges = [0, *(time for cue in cues for time in (cue.start, cue.end)), reached]
    assert all(earlier <= later for earlier, later in pairwise(edges))
    for said, cue in zip(spoken, cues, strict=True):
        assert abs(cue.start - said.start) <= MOST_SHIFT_SECONDS + 1e-9
        assert cue.end - cue.start >= min(said.end - said.start, len(cue.text) / 17) - 1e-9


def test_people_who_talk_at_once_are_both_shown():
    cues = shown([passage("We went there twice last year.", 0, "A"), passage("Yes.", 1, "B")], 9)
    assert [(cue.start, cue.end) for cue in cues] == [(0, 2400), (1000, 2000)]


def test_webvtt_notes_holes_and_drafts():
    assert written("vtt", VISIT).decode().split("\n\n")[1:3] == [
        "NOTE not transcribed: 0:10 to 0:25",
        "NOTE unchecked machine draft: 1:01:01 to 1:01:02",
    ]
