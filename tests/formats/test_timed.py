"""Other recognisers' timed transcripts: reading them, and sharing their words among clips."""

import json
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answer_table, read_answers
from crowdscribe.formats.timed.phrases import Word, phrase_of
from crowdscribe.formats.timed.placing import Place, fill, turns
from crowdscribe.formats.timed.reader import read_timed
from crowdscribe.formats.writers.subtitles.files import Cue, to_srt, to_webvtt
from crowdscribe.text.words import join_words

SRT = """1
00:00:01,000 --> 00:00:02,500
{\\an8}<i>Good</i> morning.
- It is 5 < 6

2
01:00:03,000 --> 01:00:04,000
[music]

3
01:00:05,000 --> 01:00:06,000
The answer:
42

4
01:00:07,000 --> 01:00:08,000
7
"""
WEBVTT = """WEBVTT - a talk

NOTE from 00:00:01.000 to 00:00:02.000

opening
00:01.000 --> 00:02.500 align:start
<v.loud Ana &amp; Bo>Fish &amp; <c.x>chips</c></v>

NOTE nobody said this

the end
01:00:05.000 --> 01:00:06.000
Bye
"""
WHISPERX = {
    "segments": [
        {
            "start": 1,
            "end": 4,
            "text": " In 1984 it",
            "speaker": "SPEAKER_00",
            "words": [
                {"word": "In", "start": 1, "end": 1.5, "score": 0.9},
                {"word": "1984"},
                {"word": "it", "start": 3, "end": 4, "score": 0.4, "speaker": "SPEAKER_01"},
            ],
        }
    ],
    "word_segments": [],
}


@pytest.fixture
def read(tmp_path):
    def timed(content, name="draft", encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_timed(tmp_path / name, name)

    return timed


def cues(transcript):
    return [
        Cue(
            round(one.start, 3),
            round(one.end, 3),
            join_words(word.text for word in one.words),
            one.words[0].speaker,
        )
        for one in transcript.phrases[""]
    ]


def words(transcript, source=""):
    return [word for phrase in transcript.phrases[source] for word in phrase.words]


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_subtitles_give_only_what_was_said(read, ending, encoding):
    assert cues(read(SRT.replace("\n", ending), encoding=encoding)) == [
        Cue(1, 2.5, "Good morning. It is 5 < 6"),
        Cue(3605, 3606, "The answer: 42"),
        Cue(3607, 3608, "7"),
    ]
    assert cues(read(WEBVTT.replace("\n", ending), encoding=encoding)) == [
        Cue(1, 2.5, "Fish & chips", "Ana & Bo"),
        Cue(3605, 3606, "Bye"),
    ]


@pytest.mark.parametrize("write", [to_srt, to_webvtt])
def test_our_own_subtitles_come_back(read, write):
    said = [
        Cue(0.5, 2, "Any pain?", "Dr. Núñez"),
        Cue(2, 3, "One thing: my knee.", "talk-ch2"),
        Cue(3, 4.25, "今天很疼。", "talk-ch2"),
    ]
    assert cues(read(write(said))) == said


def test_a_colon_alone_makes_no_speaker(read):
    said = [Cue(0, 1, "Hello."), Cue(1, 2, "Remember: be kind."), Cue(2, 3, "Remember: rest.")]
    assert cues(read(to_srt(said))) == said
    assert cues(read(to_srt([Cue(0, 1, "[SPEAKER_00]: Hi")]))) == [Cue(0, 1, "Hi", "SPEAKER_00")]


def test_rolling_captions_say_each_line_once(read):
    rolling = """WEBVTT

00:00:00.000 --> 00:00:02.000
\x20
one<00:00:00.500><c> two</c><00:00:01.000><c> three</c>

00:00:02.000 --> 00:00:02.010
one two three

00:00:02.010 --> 00:00:04.000
one two three
four
"""
    assert [cue.text for cue in cues(read(rolling))] == ["one two three", "four"]


def test_ctm_keeps_times_confidences_channels_and_recordings(read):
    found = read(
        ";; by hand\ncall B 2 0.5 bye 0.25\ncall A 1 0.5 hello 1.0\ncall A 1.5 0.5 <sil> 1\n"
        "talk\t1\t0.5\t0.25\tso\t-6.7\ntalk 1 1 1 yes NA lex ana\n"
    )
    assert words(found, "call") == [
        Word("hello", 1, 1.5, 1, "channel A"),
        Word("bye", 2, 2.5, 0.25, "channel B"),
    ]
    assert words(found, "talk") == [Word("so", 0.5, 0.75), Word("yes", 1, 2, None, "ana")]


def test_whisperx_keeps_each_words_own_and_times_a_number_by_its_neighbours(read):
    assert words(read(WHISPERX)) == [
        Word("In", 1, 1.5, 0.9, "SPEAKER_00"),
        Word("1984", 1.5, 3, None, "SPEAKER_00"),
        Word("it", 3, 4, 0.4, "SPEAKER_01"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        {"text": " Hi.", "segments": [{"id": 0, "start": 1.0, "end": 2.0, "text": " Hi."}]},
        {"text": "Hi.", "words": [{"word": "Hi.", "start": 1, "end": 2}]},
        {"transcription": [{"offsets": {"from": 1000, "to": 2000}, "text": " Hi."}]},
        [{"start": 1, "end": 2, "text": "Hi.\0\ud800", "words": None}],
    ],
)
def test_whispers_other_shapes(read, content):
    assert words(read(content)) == [Word("Hi.", 1, 2)]


@pytest.mark.parametrize(
    "table",
    [
        "clip\ttext\na\t00:00:01,000 --> 00:00:02,000\n",
        "Batch 3 2024 10 results\nclip,text\na,b\n",
        '{"clip": "a", "text": "b"}\n{"clip": "c", "text": "d"}\n',
        [{"recording": "a", "start": 1, "end": 2, "text": "b"}],
        {"clip": "a", "text": "b c", "words": ["b", "c"]},
    ],
)
def test_a_table_is_left_to_its_own_reader(read, table):
    assert read(table) is None


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (SRT.replace("01:00:04,000", "01:00"), "a", "line 7: its times are not written like"),
        (SRT.replace("01:00:04,000", "00:00:04,000"), "a", "line 7: it ends before it starts"),
        ("WEBVTT\n", "a", "no words with times"),
        ("just prose", "a.srt", "no words with times"),
        ("", "a.vtt", "is empty"),
        ("a 1 0 1 yes\na 1 soon 1 no\n", "a.ctm", "line 2: it is not `recording channel"),
        ("a 1 -3 1 yes\n", "a", "line 1: its time is negative"),
        ({"segments": [{"start": "1", "end": 2, "text": "a"}]}, "a", "segment 1: .* numbers"),
        ('{"segments": [{"start": NaN, "end": 2, "text": "a"}]}', "a", "segment 1: its time"),
        ({"segments": [{"start": 1, "end": 2, "words": [3]}]}, "a", "not an object"),
        ({"segments": [{"start": 1, "end": 2}]}, "a", "it has no text"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(read, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


def texts(places):
    return [place.draft().text for place in places]


def test_a_cue_across_a_pause_is_parted_at_its_punctuation():
    places = [Place(0, 2), Place(6, 9)]
    assert fill([places], [phrase_of("So we all went home. Then it rained.", 0, 9, None)], 9) == []
    assert texts(places) == ["So we all went home.", "Then it rained."]


def test_speech_in_no_clip_gets_one_that_overlaps_no_other():
    places, said = [Place(0, 2), Place(5, 7)], [("near", 2.1, 2.3), ("quite far", 3.2, 4.4)]
    (new,) = fill([places], [phrase_of(*one, None) for one in said], 9)
    assert (texts([*places, new]), new.start, new.end) == (["near", "", "quite far"], 2.95, 4.65)


def test_each_speaker_keeps_to_one_channel():
    left, right = [Place(0, 5), Place(6, 9)], [Place(3, 8)]
    said = [("a", 0, 2, "A"), ("b", 3, 4, "A"), ("c", 3.5, 4.5, "B"), ("d", 5, 6, "B")]
    fill([left, right], [phrase_of(*one) for one in said], 9)
    assert texts([*left, *right]) == ["a b", "", "c d"]


def test_a_clip_is_cut_where_the_speaker_changes_but_not_for_a_murmur():
    said = [("a", 0, 2, "A"), ("mm", 2, 2.3, "B"), ("b", 2.3, 4, "A"), ("c", 5, 7, "B")]
    parts = turns(Place(0, 7, [Word(text, a, b, None, who) for text, a, b, who in said]))
    assert [(part.start, part.end) for part in parts] == [(0, 4.5), (4.5, 7)]
    assert texts(parts) == ["a mm b", "c"]


STEPS = st.lists(st.integers(1, 90).map(lambda tenths: tenths / 10), max_size=12)


@given(STEPS, STEPS, st.lists(st.integers(1, 9), min_size=6, max_size=6))
def test_every_word_gets_one_place_and_keeps_its_order(clips, said, counts):
    edges, times = list(accumulate(clips)), list(accumulate(said))
    places, numbers = list(map(Place, edges[::2], edges[1::2])), iter(range(99))
    phrases = [
        phrase_of(" ".join(str(next(numbers)) for _ in range(count)), start, end, None)
        for count, start, end in zip(counts, times[::2], times[1::2], strict=False)
    ]
    places += fill([places], phrases, 120)
    places.sort(key=lambda place: place.start)
    assert " ".join(texts(places)).split() == [word.text for one in phrases for word in one.words]
    assert all(one.end <= later.start + 0.001 for one, later in pairwise(places))
    for place in places:
        assert all(
            0 <= w.start <= w.end <= place.end - place.start + 0.001 for w in place.draft().words
        )


def test_a_table_gives_its_clips_stretches_and_needs_no_names_for_them(tmp_path):
    (path := tmp_path / "a.csv").write_text("Recording;Start;End;Text\ntalk;1,250;1:02.5;hi\n")
    table = read_answer_table(path)
    assert table.stretches == {table.answers[0].clip: ("talk", 1.25, 62.5)}


def test_fusing_a_table_does_not_mind_its_times(tmp_path):
    (path := tmp_path / "a.csv").write_text("clip,recording,start,end,text\na,talk,noon,3,hi\n")
    assert read_answers(path)[0].text == "hi"
    with pytest.raises(InputError, match="row 2: start 'noon'"):
        read_answer_table(path)
    assert read_answer_table(path, columns={"start": ""}).stretches == {}
