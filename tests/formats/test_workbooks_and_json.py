import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers

HEADER = ["clip", "worker", "text"]
ROWS = [["001", "ana", 'El señor dijo "no",\ny salió'], ["001", "NA", ""], ["1.10", "bo", "None"]]
ANSWERS = [Answer(*row) for row in ROWS]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def with_part(content, name, change):
    """The same ZIP, with one member changed."""
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        parts = {part: old.read(part) for part in old.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new:
        for part, data in (parts | {name: change(parts[name])}).items():
            new.writestr(part, data)
    return file.getvalue()


WORKBOOK = workbook([HEADER, *ROWS])
SHEET = "xl/worksheets/sheet2.xml"
TURK = b"""HITId,AssignmentId,WorkerId,LifetimeApprovalRate,Input.a1,Input.a2,Answer.taskAnswers
H,T,W,50% (1/2),x,y,"[{""t1"":""one"",""t2"":""two"",""noise"":{""yes"":true}}]"
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def write_and_read(content):
        path.write_bytes(content)
        return read_answers(path, "table")

    return write_and_read


def test_the_table_is_found_on_any_sheet_and_under_a_title(read):
    assert (
        read(workbook([["Notes"]], [["March"], [], [None, *HEADER], *([None, *r] for r in ROWS)]))
        == ANSWERS
    )


def test_of_two_sheets_of_answers_one_must_be_hidden(read):
    sheets = [[HEADER, ["x", "y", "z"]], [HEADER, *ROWS]]
    with pytest.raises(InputError, match="the sheets 'Sheet1' and 'Sheet2' both"):
        read(workbook(*sheets))
    hide = lambda book: setattr(book["Sheet1"], "sheet_state", "hidden")  # noqa: E731
    assert read(workbook(*sheets, change=hide)) == ANSWERS


def test_numbers_read_as_the_spreadsheet_shows_them(read):
    def format_cells(book):
        book["Sheet1"]["A2"].number_format = "000"
        book["Sheet1"]["E2"].number_format = "0%"

    rows = [[*HEADER, "noise", "approval_rate"], [7, 12.0, 1898, True, 1]]
    expected = Answer("007", "12", "1898", noise=True, approval_rate=1)
    assert read(workbook(rows, change=format_cells)) == [expected]


def test_a_formula_gives_its_result_and_an_answer_taken_for_one_stays_as_typed(read):
    content = workbook([HEADER, ['="a"&1', "ana", "=well then"]])
    computed = b'<c r="A2" t="str"><f>"a"&amp;1</f><v>a1</v></c><c r="B2"'

    def compute(xml):
        return xml[: xml.index(b'<c r="A2"')] + computed + xml.partition(b'<c r="B2"')[2]

    assert read(with_part(content, SHEET, compute)) == [Answer("a1", "ana", "=well then")]


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused(read):
    with pytest.raises(InputError, match="over 100 times its size"):
        read(with_part(WORKBOOK, SHEET, lambda xml: xml + b" " * 51_000_000))


def test_a_workbook_cannot_name_a_file_to_read(read, tmp_path):
    (tmp_path / "private").write_text("private")
    entity = f'<!DOCTYPE w [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'.encode()
    cell = b'<c r="C5" t="inlineStr"><is><t>&e;</t></is></c>'
    row = b'<row r="5"><c r="A5"><v>1</v></c><c r="B5"><v>2</v></c>' + cell + b"</row></sheetData>"
    content = with_part(WORKBOOK, SHEET, lambda xml: entity + xml.replace(b"</sheetData>", row))
    with pytest.raises(InputError, match="is damaged"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        json_lines(RECORDS),
        json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
        b"\n" + json_lines(RECORDS).replace(b"\n", b"\r\n\r\n").replace(b'"1.10"', b"1.10"),
        json_lines(RECORDS).replace(b'""', b"null").replace(b"clip", b"Clip", 1),
        json_lines([RECORDS[0] | {"tags": [1], "noise": None}, *RECORDS[1:]]),
    ],
)
def test_json_reads_the_same_however_it_is_laid_out(read, content):
    assert read(content) == ANSWERS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"clip": "b", "worker": "ana"}', "'text' is missing"),
        ('{"clip": "b", "worker": "ana", "text": ["x"]}', "'text' is not plain text"),
        ('{"clip": "b", "worker": "ana", "text": "\\u0000"}', "'text' is not plain text"),
        ('{"clip": "b", "clip": "c"}', "the same key twice"),
        ('{"clip": "b", "worker": "an', "is not valid JSON"),
        ('{"clip": ' + "[" * 100_000, "nested too deeply"),
        ("7", "is not a JSON object"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_json_is_refused_with_its_line(read, line, cause):
    with pytest.raises(InputError, match=f"table, row 4: .*{cause}"):
        read(json_lines(RECORDS) + line.encode())


def test_objects_on_one_line_are_still_rows_of_their_own(read):
    content = json.dumps([record | {"work_seconds": 9} for record in RECORDS]).encode()
    assert [answer.work_seconds for answer in read(content)] == [9, 9, 9]


@st.composite
def mangled(draw, content):
    """Cut short, or with a few stretches replaced."""
    data = bytearray(content)
    if draw(st.booleans()):
        return content[: draw(st.integers(0, len(data)))]
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data[start : start + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(data)


def assert_read_or_refused_in_one_line(read, content):
    try:
        answers = read(content)
    except InputError as error:
        assert str(error).startswith("table") and len(str(error).splitlines()) == 1
    else:
        assert all(answer.clip and b"\0" not in answer.text.encode() for answer in answers)


@pytest.mark.parametrize(
    "content", [WORKBOOK, json_lines(RECORDS), TURK], ids=["xlsx", "json", "turk"]
)
@given(data=st.data())
def test_a_mangled_file_is_read_or_refused_in_one_line(read, content, data):
    assert_read_or_refused_in_one_line(read, data.draw(mangled(content)))


@pytest.mark.parametrize("part", [SHEET, "xl/workbook.xml", "xl/styles.xml"])
@given(data=st.data())
def test_a_workbook_with_mangled_xml_is_read_or_refused_in_one_line(read, part, data):
    content = with_part(WORKBOOK, part, lambda xml: data.draw(mangled(xml)))
    assert_read_or_refused_in_one_line(read, content)


@given(st.integers(0, len(WORKBOOK) - 1))
def test_a_workbook_cut_short_is_never_read_in_part(read, length):
    with pytest.raises(InputError):
        read(WORKBOOK[:length])
