import pytest

from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.tables.grid import MAX_ROWS
from crowdscribe.formats.transcript_table import read_transcripts

CASES = [
    (b"", ": is empty"),
    (b"clip,worker,text\n", ": has a header but no rows"),
    (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\x81\x8d", ": is damaged, cut short or not a ZIP"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x00\x81", ": is not text"),
    (b"Title\nclip,worker,words\na,ana,hi\n", ", row 2: no column is headed 'text'"),
    (b"id\tsentence\na\thi\n", ", row 1: no column is headed 'clip' or 'text'"),
    (b"clip,text,Text\na,hi,ho\n", ", row 1: two columns are headed 'text'"),
    (b"clip,worker,text\na,ana,well, yes\n", ", row 2: the header has 3 cells and this row 4"),
    (b"clip\ttext\na\tgood\nday to you\n", ", row 3: the header has 2 cells and this row 1"),
    (b'clip,worker,text\na,ana,"good\nb,ana,day\n', ", row 2: a quoted cell is not closed"),
    (b'clip,worker,text\na,ana,"x\ny"\n,ana,hi\n', ", row 4: the clip is empty"),
    (b"clip,worker,text\na,,hi\n", ", row 2: the worker is empty"),
    (b"clip,worker,text\na,ana,hi\na,ana,ho\n", ", row 3: worker 'ana' gave a different answer"),
    (b"clip,who,text\na,ana,hi\na,bo,ho\n", ", row 3: there is a different answer to clip 'a'"),
    (b"clip\ttext\na\t" + b"word " * 30_000, ", row 2: a cell is over the limit of 100,000"),
    (b"clip,text\na," + b"word " * 30_000, ", row 2: a cell is over"),
    (b"clip,text\n" + b"a,b\n" * MAX_ROWS, ": is over the limit of 2,000,000 rows"),
]


@pytest.mark.parametrize(("content", "message"), CASES, ids=[message for _, message in CASES])
def test_the_message_names_the_file_the_row_and_the_cause(tmp_path, content, message):
    (tmp_path / "upload").write_bytes(content)
    with pytest.raises(InputError) as refusal:
        read_answers(tmp_path / "upload", name="answers.csv")
    assert str(refusal.value).startswith("answers.csv" + message)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv: cannot be read: No such file"):
        read_answers(tmp_path / "absent.tsv")


def test_gold_cannot_say_two_things_of_one_clip(tmp_path):
    (tmp_path / "gold.csv").write_text("clip,text\na,hi\nb,hi\na,ho\n")
    with pytest.raises(InputError, match="row 4: clip 'a' has a different transcript in row 2"):
        read_transcripts(tmp_path / "gold.csv")
