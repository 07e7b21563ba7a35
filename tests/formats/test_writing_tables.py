import csv

import pytest

from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.tables.writer import spreadsheet_lines, tsv_lines

FORMULAS = ["=1+1", "+1", "-well", "@home", "'=1"]


def test_tsv_is_quoted_as_excel_tab():
    lines = tsv_lines(["a", "b"], [['say "hi"', None], ["x\ty\nz", 0.5], ["=1", 2]])
    assert list(lines) == ["a\tb\r\n", '"say ""hi"""\t\r\n', '"x\ty\nz"\t0.5\r\n', "=1\t2\r\n"]


def test_a_download_runs_no_formula_and_keeps_its_numbers():
    lines = spreadsheet_lines(["text"], [[cell] for cell in [*FORMULAS, "\t=1", "'tis", -3]])
    cells = [cell for [cell] in csv.reader(lines, "excel-tab")]
    assert cells == ["text", "'=1+1", "'+1", "'-well", "'@home", "''=1", "'\t=1", "'tis", "-3"]


@pytest.mark.parametrize("dialect", ["excel", "excel-tab"])
def test_a_download_reads_back_as_it_was(tmp_path, dialect):
    rows = [[text, "ana", text] for text in [*FORMULAS, "'tis", 'él, "ella"\ny yo']]
    text = "".join(spreadsheet_lines(["clip", "worker", "text"], rows, dialect))
    (tmp_path / "download").write_bytes(text.encode())
    assert read_answers(tmp_path / "download") == [Answer(*row) for row in rows]
    assert text.startswith("\ufeff") == (dialect == "excel")
