"""A glossary's terms win over their near misses, and over nothing else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdscribe import fuse
from crowdscribe.errors import InputError
from crowdscribe.formats.glossary_file import read_glossary
from crowdscribe.text.glossary import terms_in
from crowdscribe.text.normalise import spoken_form

TERMS = [
    *("Xarelto", "Celexa", "Celebrex", "prednisone", "Lyrica", "Will", "iPhone", "Jon", "hawk"),
    *("COVID-19", "Ngozi Okonkwo", "Knott"),
]


def fused(*texts, glossary=TERMS, **options):
    rows = [("clip", f"w{at}", text) for at, text in enumerate(texts)]
    return fuse(rows, glossary=glossary, **options)["clip"]


@pytest.mark.parametrize("method", ["best", "rover", "weighted"])
def test_one_right_spelling_beats_two_near_misses(method):
    typed = "He takes Zarelto, daily.", "He takes Zarelto, daily.", "he takes xarelto daily"
    assert "zarelto" in fused(*typed, glossary=[], method=method).text
    won = fused(*typed, method=method)
    assert (won.text, won.readable) == ("he takes xarelto daily", "He takes Xarelto, daily.")
    assert [word.text for word in won.words] == won.text.split()
    assert won.slots[2].rivals[0][0] == "zarelto"


@pytest.mark.parametrize(
    ("typed", "readable"),
    [
        (["he takes zarelto"] * 3, "he takes Xarelto"),
        (["take za relto now", "take za relto now", "take xarelto now"], "take Xarelto now"),
        (["Ask John.", "Ask John.", "Ask Jon."], "Ask Jon."),
        (["my iphone has covid 19"] * 2, "my iPhone has COVID-19"),
        (["Dr. Ngozi Okonko said"] * 2 + ["dr ngozi okonkwo said"], "Dr. Ngozi Okonkwo said"),
        (["Prednizone helps."], "Prednisone helps."),
    ],
)
def test_near_misses_give_way(typed, readable):
    assert fused(*typed).readable == readable


@pytest.mark.parametrize(
    "typed",
    [
        ["he takes prednisolone"] * 3,
        ["he takes prednisolone"],
        ["so lyrical"] * 3,
        ["the lyrics go", "the lyrics go", "the lyrica go"],
        ["i will go"] * 2,
        ["two hawks", "two hawks", "two hawk"],
        ["he takes aspirin", "he takes aspirin", "he takes xarelto"],
        ["it is not", "it is not", "it is Knott"],
        ["on Celexa", "on Celexa", "on Celebrex"],
        ["on Celebrex", "on Celebrex", "on Celexa"],
        ["on celebra"] * 3 + ["on Celexa", "on Celebrex"],
    ],
)
def test_it_is_not_forced_on_other_words_nor_chooses_between_its_own(typed):
    assert fused(*typed).readable == fused(*typed, glossary=[]).readable


def test_a_draft_has_a_say_and_takes_the_spelling():
    assert fused("on zarelto", "on zarelto", drafts={"clip": "On Xarelto."}).text == "on xarelto"
    assert fuse([], drafts={"c": "On Zarelto."}, glossary=TERMS)["c"].readable == "On Xarelto."


WORDS = ["zarelto,", "Xarelto's", "za", "relto.", "(okonko)", "Ngozi", "covid-19", "19", "[noise]"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*WORDS, *TERMS]), max_size=6), min_size=1, max_size=4))
def test_the_text_the_slots_and_readable_always_agree(answers):
    won = fused(*map(" ".join, answers))
    assert spoken_form(won.readable) == won.text == " ".join(word.text for word in won.words)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_people_save_it(tmp_path, encoding):
    text = 'Xarelto: a drug\r\n\r\n  "José Núñez",,\r\nCelexa\tanother\r\n'
    (tmp_path / "terms.txt").write_text(text, encoding=encoding, newline="")
    assert read_glossary(tmp_path / "terms.txt", "en") == ["Xarelto", "José Núñez", "Celexa"]


@pytest.mark.parametrize(
    ("line", "terms"),
    [
        ('Xarelto,"a drug, taken daily"', ["Xarelto"]),
        ("Xarelto;a drug", ["Xarelto"]),
        ("Xarelto, Eliquis, New York", ["Xarelto", "Eliquis", "New York"]),
        ("Dr.\xa0 Núñez, Jr.: a, b, c", ["Dr. Núñez, Jr."]),
        ("N,N-dimethyl 1,200", ["N,N-dimethyl 1,200"]),
    ],
)
def test_a_line_may_be_a_row_of_a_spreadsheet_or_a_list(line, terms):
    assert [term.spelling for term in terms_in([line])] == terms


def test_the_command_takes_a_file_and_refuses_prose(cli, tmp_path):
    (table := tmp_path / "answers.tsv").write_text("clip\tworker\ttext\nc\ta\ton zarelto\n")
    (terms := tmp_path / "terms.txt").write_text("Xarelto\n")
    assert "\ton xarelto\ton Xarelto\t" in cli("fuse", table, "--glossary", terms).stdout
    terms.write_text("She takes it every day, " * 50)
    with pytest.raises(InputError, match="one term on each line"):
        read_glossary(terms, "en")
