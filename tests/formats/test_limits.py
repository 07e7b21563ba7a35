"""Files that would fill the memory if they were read, in a process that may not use much."""

import subprocess
import sys
import zipfile

import openpyxl

READ_UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answers
resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20, 400 * 2**20))
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        read_answers(path, path.name)
    except InputError as error:
        print(error)
"""


def test_each_is_refused_for_its_limit(tmp_path):
    (tmp_path / "cells.csv").write_bytes(b"clip,text\n" + (b"," * 10**6 + b"\n") * 51)
    (tmp_path / "row.csv").write_bytes(b"clip,text\n" + b"ab," * 10**7)
    (tmp_path / "row.jsonl").write_bytes(b'{"clip": [' + b"[]," * 10**7 + b"[]]}")
    with (tmp_path / "size.csv").open("wb") as sparse:
        sparse.truncate(10**10)
    openpyxl.Workbook().save(tmp_path / "row.xlsx")
    with zipfile.ZipFile(tmp_path / "row.xlsx", "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", b"<sst><si>" + b"<r/>" * 10**7 + b"</si></sst>")
    printed = subprocess.check_output([sys.executable, "-c", READ_UNDER_A_CAP, tmp_path], text=True)
    assert printed.splitlines() == [
        "cells.csv: is over the limit of 50,000,000 cells",
        "row.csv, row 2: a row is over the limit of 5,000,000 characters",
        "row.jsonl, row 1: a row is over the limit of 5,000,000 characters",
        "row.xlsx: a row is over the limit of 5,000,000 characters",
        "size.csv: is over the limit of 500 MB",
    ]
