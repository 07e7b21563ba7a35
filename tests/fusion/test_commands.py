import csv
import io
import json

import pytest

TABLE = """clip\tworker\ttext
b\tana\tMr. Brown's cat sat down.
a\tana\tNone
b\tben\tmister browns cat sat down
b\tcho\t"Mister Brown’s
cat sat"
a\tben\tnone
"""


@pytest.fixture
def answers(tmp_path):
    (tmp_path / "answers.tsv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "answers.tsv"


def rows(result):
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout), dialect="excel-tab"))


def test_fuse_prints_a_row_for_each_clip_that_score_can_read(cli, answers, tmp_path):
    result = cli("fuse", answers)
    first, second = rows(result)
    assert list(first) == ["clip", "text", "readable", "confidence", "used"]
    assert (first["clip"], first["text"], first["readable"], first["used"]) == (
        "a",
        "none",
        "None",
        "2",
    )
    assert second["readable"] == "Mr. Brown's cat sat down."
    assert 0.5 < float(second["confidence"]) < 1

    (tmp_path / "fused.tsv").write_text(result.stdout, encoding="utf-8")
    (tmp_path / "gold.tsv").write_text("clip\ttext\na\tnun\nb\tmister brown's cat sat down\n")
    scored = json.loads(
        cli("score", tmp_path / "gold.tsv", tmp_path / "fused.tsv", "--json").stdout
    )
    assert (scored["wer"], scored["mean_wer"], scored["ser"]) == (16.6667, 50, 50)


def test_a_budget_limits_the_answers_used(cli, answers):
    assert [row["used"] for row in rows(cli("fuse", answers, "--budget", 2))] == ["2", "2"]


@pytest.mark.parametrize(
    ("options", "cause"), [(["--budget", "0"], "at least 1"), (["--method", "vote"], "'vote'")]
)
def test_a_bad_option_gets_one_line(cli, answers, options, cause):
    result = cli("fuse", answers, *options)
    assert result.returncode != 0
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert cause in result.stderr


def test_gold_for_other_clips_is_refused(cli, answers, tmp_path):
    (tmp_path / "gold.tsv").write_text("clip\ttext\nelsewhere\thello\n")
    result = cli("fuse", answers, "--gold", tmp_path / "gold.tsv")
    assert result.returncode != 0
    assert "gold.tsv: none of its clips has an answer" in result.stderr
