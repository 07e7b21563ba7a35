import pytest

from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answers


def read_column(folder, column, cells):
    rows = "".join(f"c{i}\tana\thello\t{cell}\n" for i, cell in enumerate(cells))
    path = folder / "answers.tsv"
    path.write_text(f"clip\tworker\ttext\t{column.replace('_', ' ').title()}\n{rows}", "utf-8")
    return [getattr(answer, column) for answer in read_answers(path)]


@pytest.mark.parametrize(
    ("column", "cells", "values"),
    [
        ("noise", ["Yes", "TRUE", "1", "sí", "n", "0", "", "N/A"], [1, 1, 1, 1, 0, 0, None, None]),
        ("difficulty", ["1", "2.0", "3,00", "NA"], [1, 2, 3, None]),
        (
            "work_seconds",
            ["12.5", "1,234.5", "1 234", "0:01:30", "9 s"],
            [12.5, 1234.5, 1234, 90, 9],
        ),
        ("work_seconds", ["12,5", "1,234", "1.234,5"], [12.5, 1.234, 1234.5]),
        ("approval_rate", ["0.95", "0,953", "97.3%", "80 %", "1"], [0.95, 0.953, 0.973, 0.8, 1]),
        ("approval_rate", ["95", "1", "0"], [0.95, 0.01, 0]),
        ("speaker", ["NA", "007", ""], ["NA", "007", None]),
    ],
)
def test_values_are_read_however_they_are_spelled(tmp_path, column, cells, values):
    assert read_column(tmp_path, column, cells) == values


@pytest.mark.parametrize(
    ("column", "cells", "cause"),
    [
        ("noise", ["no", "maybe"], "is not yes or no"),
        ("confidence", ["1", "4"], "is not 1, 2 or 3"),
        ("work_seconds", ["3", "-3"], "is not a number of 0 or more"),
        ("work_seconds", ["3", "inf"], "is not a number of 0 or more"),
        ("work_seconds", ["3", "1,234"], "could be 1234 or 1.234"),
        ("approval_rate", ["0.9", "140"], "is over 100%"),
        ("approval_rate", ["95", "0.95"], "may be a fraction"),
    ],
)
def test_a_wrong_or_ambiguous_value_is_refused(tmp_path, column, cells, cause):
    with pytest.raises(InputError, match=f"row 3: {column} '{cells[1]}' {cause}"):
        read_column(tmp_path, column, cells)
