import pytest
from django.conf.locale import LANG_INFO

from crowdscribe import InputError, fuse, score
from crowdscribe.apps.accounts.languages import language_choices
from crowdscribe.text.languages import commonest_language, language_code


@pytest.mark.parametrize(
    "name", ["es", "ES-mx", "es_419", " Spanish", "Mexican Spanish", "Español"]
)
def test_a_language_is_known_by_its_code_or_its_name(name):
    assert language_code(name) == "es"


@pytest.mark.parametrize("name", [None, "", "Mixed", "Other", "Spanish/English", "n/a"])
def test_what_names_no_one_language_has_no_code(name):
    assert language_code(name) is None


@pytest.mark.parametrize(
    ("marks", "code"),
    [
        (["Spanish", "es", "French", None, None, None], "es"),
        (["Spanish", "French"], "en"),
        (["Mixed", "Mixed", "Spanish"], "mixed"),
        (["English", "Spanish", "English/Spanish"], "mixed"),
        (["Other", "Other", "Spanish"], "en"),
        ([], "en"),
    ],
)
def test_the_commonest_mark_wins_or_else_the_default(marks, code):
    assert commonest_language(marks, "English") == code


def test_every_language_of_the_site_is_known_by_its_code_and_its_name():
    for code, name in language_choices():
        assert language_code(name) == language_code(code) == code


@pytest.mark.parametrize("code", ["de", "el", "fi", "ja", "ko", "ru", "ta", "uk", "vi"])
def test_a_language_is_known_by_its_own_name_for_itself(code):
    assert language_code(LANG_INFO[code]["name_local"]) == code


def test_a_misspelt_language_is_refused_with_the_likely_one(cli, tmp_path):
    with pytest.raises(InputError, match="did you mean English"):
        fuse([("a", "w", "hello")], language="Englsh")
    with pytest.raises(InputError, match="no language 'xx'"):
        score({"a": "hello"}, {"a": "hello"}, "xx")
    (table := tmp_path / "answers.csv").write_text("clip,worker,text\na,w,hello\n")
    for command in (["fuse", table], ["score", table, table], ["caption", table]):
        done = cli(*command, "--language", "Englsh")
        assert done.returncode and "did you mean English" in done.stderr
