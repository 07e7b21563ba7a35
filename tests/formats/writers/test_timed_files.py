import pysubs2
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

from crowdscribe.formats.writers.annotations.textgrid import textgrid_lines
from crowdscribe.formats.writers.documents.plain_text import plain_text_lines
from crowdscribe.formats.writers.subtitles.cues import cues_of
from crowdscribe.formats.writers.subtitles.files import to_srt
from crowdscribe.formats.writers.subtitles.lines import LINE_LENGTH
from crowdscribe.formats.writers.subtitles.pacing import MAX_SECONDS, paced
from crowdscribe.formats.writers.training.layouts import Sound, kaldi_files
from tests.formats.writers.passages import passage

TOKENS = [
    "a",
    "Extraordinary,",
    "1898.",
    "[inaudible]",
    '"Well"',
    "—",
    "Mr.",
    "señor",
    "$5",
    "北京",
]
TEXTS = st.lists(st.sampled_from(TOKENS), min_size=1, max_size=60).map(" ".join)


@given(TEXTS)
def test_subtitles_keep_all_the_text_in_order_and_fit_the_screen(text):
    whole = passage(text)
    cues = cues_of(whole)
    assert "".join(cue.text for cue in cues) == text
    edges = [whole.start, *(time for cue in cues for time in (cue.start, cue.end)), whole.end]
    assert edges == sorted(edges) and all(cue.end - cue.start <= MAX_SECONDS for cue in cues)
    for screen in pysubs2.SSAFile.from_string(to_srt(cues), format_="srt"):
        lines = screen.plaintext.split("\n")
        assert len(lines) <= 2 and max(map(len, lines)) <= LINE_LENGTH


def test_subtitles_break_between_sentences_and_at_a_long_pause():
    first, second = (
        "It was built in 1898 by my own grandfather. ",
        "Nobody has lived in it since the war.",
    )
    cues = cues_of(whole := passage(first + second))
    assert [cue.text for cue in cues] == [first, second]
    assert cues[1].start == next(word.start for word in whole.words if word.text == "nobody")
    paused = paced(cues_of(passage("well then", spans=[(0, 0.3), (5, 5.3)])), 9)
    assert [(cue.start, cue.end) for cue in paused] == [(0, 1), (5, 6)]


@given(
    st.lists(
        st.tuples(TEXTS, st.floats(0, 60), st.sampled_from([None, 'A "B"'])), min_size=1, max_size=4
    )
)
def test_praatio_opens_any_textgrid_and_finds_every_word(tmp_path_factory, clips):
    passages = [passage(*clip) for clip in clips]
    path = tmp_path_factory.getbasetemp() / "any.TextGrid"
    path.write_text("".join(textgrid_lines(passages, 0)), encoding="utf-8")
    grid = textgrid.openTextgrid(path, includeEmptyIntervals=False, reportingMode="error")
    labels = (e.label for tier in grid.tiers if tier.name.endswith("words") for e in tier.entries)
    assert sorted(" ".join(labels).split()) == sorted(w.text for p in passages for w in p.words)


NAMES = st.text("aA-_ 1/|é", min_size=1, max_size=4)


@given(st.dictionaries(NAMES, st.none() | NAMES, min_size=1, max_size=8))
def test_kaldi_tables_keep_its_rules_whatever_the_names(speaker_of):
    """Kaldi's validate_data_dir.sh wants unique keys in byte order, by utterance and by speaker."""
    examples = [
        (passage("a", 0, s, clip), "train", lambda: Sound(b"", 1)) for clip, s in speaker_of.items()
    ]
    files = {name: b"".join(chunks) for name, chunks in kaldi_files(examples)}
    pairs = [tuple(line.split()) for line in files["utt2spk"].splitlines()]
    assert len({name.lower() for name, _ in pairs}) == len(speaker_of)
    assert pairs == sorted(pairs) == sorted(pairs, key=lambda pair: pair[::-1])
    grouped = [line.split() for line in files["spk2utt"].splitlines()]
    assert [(name, speaker) for speaker, *names in grouped for name in names] == pairs
    assert all(line.split()[1].decode() in files for line in files["wav.scp"].splitlines())


def test_plain_text_names_recordings_and_changes_of_speaker():
    turns = [
        ("Hello.", "Ana", "one"),
        ("Again.", "Ana", "one"),
        ("Hi.", "Bo", "one"),
        ("Bye.", "Bo", "two"),
    ]
    passages = [passage(text, speaker=who, recording=where) for text, who, where in turns]
    expected = "one\n\nAna: Hello.\nAgain.\nBo: Hi.\n\ntwo\n\nBo: Bye.\n"
    assert "".join(plain_text_lines(passages)) == expected
