import csv
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from crowdscribe.audio.files import read_samples
from crowdscribe.captions.lines import as_cues
from crowdscribe.captions.turns import stagger
from crowdscribe.captions.typed_table import read_typed
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.cli.captions import caption_command
from crowdscribe.engines.registry import load_model
from crowdscribe.engines.streams import listen
from crowdscribe.errors import InputError
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.normalise import spoken_words

RECORDING = Path(__file__).parent.parent / "recordings" / "three-sentences.opus"
SPHINX = "--model", "sphinx"


def rows_of(text):
    return list(csv.DictReader(text.splitlines(), dialect="excel-tab"))


def caption(*arguments):
    result = CliRunner().invoke(caption_command, list(map(str, arguments)), catch_exceptions=False)
    return rows_of(result.stdout)


def table(tmp_path, text):
    path = tmp_path / "typed.tsv"
    path.write_text(text, encoding="utf-8")
    return path


def test_it_prints_timed_captions_in_spoken_form(tmp_path, cli):
    typed = "worker\ttime\tword\na\t2\tRoom\nb\t2.3\troom\na\t2.6\t21.\nb\t60\tThanks!\n"
    rows = rows_of(cli("caption", table(tmp_path, typed), check=True).stdout)
    assert [row["text"] for row in rows] == ["room twenty one", "thanks"]
    assert [row["readable"] for row in rows] == ["Room 21.", "Thanks!"]
    assert 0 <= float(rows[0]["start"]) < float(rows[0]["end"]) < 3 < 56 < float(rows[1]["start"])


def test_the_recogniser_fills_in_what_nobody_typed(tmp_path):
    gold = rows_of(RECORDING.with_suffix(".tsv").read_text())
    said = spoken_words(" ".join(row["text"] for row in gold))
    typed = table(tmp_path, f"worker,time,word\na,2,{said[0]}\n")
    heard = " ".join(row["text"] for row in caption(typed, "--audio", RECORDING, *SPHINX)).split()
    assert compare(said, heard).wer < 0.35


def test_the_listener_hears_nothing_in_silence_and_keeps_time_after_it():
    sound = [np.zeros(16_000 * 5, np.int16), read_samples(RECORDING)[: 16_000 * 4]]
    words = [word for hypothesis in listen(load_model(), sound) for word in hypothesis.settled]
    first = rows_of(RECORDING.with_suffix(".tsv").read_text())[0]
    assert words[0].start == pytest.approx(5 + float(first["start"]), abs=0.3)
    assert np.median([word.rivals[word.word] for word in words]) > 0.5


def errors_in_talk(real_data, number, *options):
    gold = rows_of((real_data / f"captions/talk{number}-gold.tsv").read_text())
    rows = caption(real_data / f"captions/talk{number}-typed.tsv", *options)
    return compare([row["word"] for row in gold], " ".join(row["text"] for row in rows).split())


def test_astar_is_about_as_accurate_as_in_the_paper(real_data):
    talks = [errors_in_talk(real_data, number, "--method=astar") for number in (1, 2, 3, 4)]
    wer = 100 * sum(talk.errors for talk in talks) / sum(talk.words for talk in talks)
    assert wer == pytest.approx(42.6, abs=2)


def test_best_makes_far_fewer_errors_than_astar_on_a_held_out_talk(real_data):
    published = errors_in_talk(real_data, 4, "--offline", "--method=astar")
    assert errors_in_talk(real_data, 4, "--offline").errors < 0.7 * published.errors


def test_a_spreadsheets_table_reads_as_a_clean_one(tmp_path):
    saved = "Typing\n\nWord;Time;Worker\nday;2,5;a\ngood;1,25;a\n;;\n"
    assert read_typed(table(tmp_path, saved)) == [TypedWord("a", 1.25, "good"), ("a", 2.5, "day")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a\tsoon\thello", "row 2: time 'soon' is not a number"),
        ("a\t\thello", "row 2: the time is missing"),
        ("a\t1700000000\thello", "row 2: the time is over 12 hours"),
        (f"a\t1\t{'x' * 61}", "row 2: a word has over 60"),
        ("a\t1\tword\n" * 81, "row 82: 'a' types over 80 words"),
        ("".join(f"{n}\t1\tword\n" for n in range(51)), "row 52: there are over 50 typists"),
    ],
    ids=range(6),
)
def test_a_bad_table_is_refused_by_row_and_cause(tmp_path, rows, cause):
    with pytest.raises(InputError, match=f"typed.tsv, {cause}"):
        read_typed(table(tmp_path, f"worker\ttime\tword\n{rows}"))


@pytest.mark.parametrize("chunk", ["0", "nan", "1e9"])
def test_a_senseless_chunk_is_refused(tmp_path, chunk):
    with pytest.raises(InputError, match="a chunk must last"):
        caption(table(tmp_path, "worker,time,word\na,1,hi"), "--chunk", chunk)


@pytest.mark.parametrize("typists", range(1, 12))
def test_turns_leave_no_moment_uncovered_and_let_typists_rest(typists):
    moments, turns = np.arange(0.01, 40, 0.05), stagger(typists)
    on = np.array([[each.cover(moment) for moment in moments] for each in turns])
    assert on.any(axis=0).all()
    assert on.mean(axis=1).max() < (1.01, 0.65, 0.46)[min(typists, 3) - 1]


def test_lines_are_short_in_order_and_hold_every_word():
    generator, words, end = np.random.default_rng(0), [], 0
    for number in range(500):
        start = end + generator.choice([0, 0, 0, 0, 0, 0, 0, 0, 0.2, 2]) * (number < 300)
        words.append(CaptionWord(start, end := start + generator.choice([0, 0.4]), f"w{number}", 1))
    cues = as_cues(words)
    assert " ".join(cue.text for cue in cues).split() == [word.word for word in words]
    assert max(len(cue.text) for cue in cues) <= 84
    assert all(a.start < a.end <= b.start for a, b in pairwise(cues))
