import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.transcript_table import Transcript, read_transcripts

HEADER = ["clip", "worker", "text"]
ROWS = [
    ["001", "ana", "El señor pidió un café; después, agua."],
    ["001", "NA", 'She said "no",\nand left'],
    ["002", "ana", "None"],
    ["002", "NA", ""],
    ["003", "null", "It’s late"],
]
ANSWERS = [Answer(*row) for row in ROWS]


def saved(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.txt"

    def write_and_read(text, encoding="utf-8", reader=read_answers):
        path.write_bytes(text.encode(encoding))
        return reader(path)

    return write_and_read


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_separator_encoding_and_quoting_change_nothing(read, separator, encoding, quoting):
    assert read(saved([HEADER, *ROWS], delimiter=separator, quoting=quoting), encoding) == ANSWERS


@pytest.mark.parametrize(
    "rows",
    [
        [[" Clip", "WORKER ", "Text"], *ROWS],
        [["task", "worker", "text"], *ROWS],
        [["INPUT:audio", "ASSIGNMENT:worker_id", "OUTPUT:transcription"], *ROWS],
        [["Answers for March", "", ""], [], HEADER, *ROWS],
        [HEADER, ["", "", ""], *ROWS[:2], [], [" "], *ROWS[2:], []],
        [HEADER, *ROWS[:2], HEADER, *ROWS[2:]],
        [HEADER, *ROWS, ROWS[0]],
        [HEADER, *ROWS, ["Total", "", ""]],
        [[*row, "", ""] for row in [HEADER, *ROWS]],
        [["", *row] for row in [HEADER, *ROWS]],
        [row[::-1] for row in [HEADER, *ROWS]],
        [["task", *HEADER], *(["other", *row] for row in ROWS)],
    ],
)
@pytest.mark.parametrize("separator", "\t,")
def test_layout_changes_nothing(read, rows, separator):
    assert read(saved(rows, delimiter=separator)) == ANSWERS


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_endings_change_nothing(read, ending):
    text = saved([HEADER, *ROWS], delimiter="\t", lineterminator="\n")
    assert read(text.replace("\n", ending)) == ANSWERS


@pytest.mark.parametrize(
    "texts",
    [
        ['"Come in', "the door is open", "thank you"],
        ['"Come in', "the door is open", 'thank you"'],
        ['"Come in," she said', 'a 12" record', '"'],
        ['"', '"'],
    ],
)
def test_a_typed_quote_in_a_tsv_swallows_no_row(read, texts):
    lines = "".join(f"c{i}\tana\t{text}\n" for i, text in enumerate(texts))
    assert [answer.text for answer in read("clip\tworker\ttext\n" + lines)] == texts


def test_pasted_tabs_and_line_breaks_stay_in_their_quoted_cell(read):
    table = saved([["clip", "text", "worker"], ["a", "x\t\ny\tz\t\n", "ana"]], delimiter="\t")
    assert read(table) == [Answer("a", "ana", "x\t\ny\tz")]


def test_a_trimmed_last_tab_is_an_empty_answer(read):
    assert read("clip\tworker\ttext\na\tana\n") == [Answer("a", "ana", "")]


def test_an_answer_may_have_five_thousand_words(read):
    text = "extraordinary, " * 4999 + "indeed"
    assert read(saved([HEADER, ["a", "ana", text]]))[0].text == text


def test_what_fuse_prints_is_read_as_trusted_transcripts(read):
    table = "clip\ttext\treadable\tconfidence\tused\na\tgood day\tGood day.\t0.93\t3\n"
    assert read(table) == [Answer("a", "", "good day")]


def test_gold_may_name_the_speaker(read):
    gold = read("clip,speaker,text\na,7,good day\nb,,\n", reader=read_transcripts)
    assert gold == [Transcript("a", "good day", "7"), Transcript("b", "")]


def test_a_list_of_ids_and_texts_needs_no_header(read):
    gold = read("set/0.mp3\tgood day\nset/1.mp3\tgood night\n", reader=read_transcripts)
    assert gold == [Transcript("set/0.mp3", "good day"), Transcript("set/1.mp3", "good night")]


@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"])), min_size=1, max_size=5))
def test_any_text_in_utf_8_comes_back(read, texts):
    rows = [[f"c{i}", "ana", f"a{text}z"] for i, text in enumerate(texts)]
    assert read(saved([HEADER, *rows], delimiter="\t")) == [Answer(*row) for row in rows]


@given(
    st.text('ab1"\t,;\n\r \ufeff', max_size=40),
    st.sampled_from(["", "clip\ttext\n", "clip,text\n"]),
)
def test_a_mangled_table_is_read_or_refused_in_one_line(read, noise, header):
    try:
        answers = read(header + noise)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert all(answer.clip for answer in answers)


@pytest.mark.parametrize(("split", "clips"), [("dev-clean", 2703), ("dev-other", 2864)])
def test_crowdspeech_is_read_as_published(real_data, split, clips):
    answers = read_answers(real_data / "crowdspeech" / f"crowdspeech-{split}-crowd.tsv")
    gold = read_transcripts(real_data / "crowdspeech" / f"crowdspeech-{split}-gt.txt")
    assert (len(answers), len(gold)) == (7 * clips, clips)
    assert {answer.clip for answer in answers} == {transcript.clip for transcript in gold}
