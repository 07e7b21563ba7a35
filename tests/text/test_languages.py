import pytest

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
        (["Mixed", "Mixed", "Spanish"], "en"),
        ([], "en"),
    ],
)
def test_the_commonest_mark_wins_or_else_the_default(marks, code):
    assert commonest_language(marks, "English") == code
