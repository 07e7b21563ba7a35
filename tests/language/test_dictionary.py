import pocketsphinx
import pytest

from crowdscribe.engines.sphinx.pronunciation.dictionary import (
    check_dictionary,
    read_dictionary,
    write_dictionary,
)
from crowdscribe.errors import InputError

PHONES = {"R", "IY", "EH", "D"}
READ = {"read": (("R", "IY", "D"), ("R", "EH", "D"))}


def test_words_have_the_pronunciations_that_pocketsphinx_gives_them(english):
    decoder = pocketsphinx.Decoder(lm=None)
    for word in list(english.dictionary)[::50]:
        labels = [word, *(f"{word}({n})" for n in range(2, 9))]
        theirs = [tuple(said.split()) for said in map(decoder.lookup_word, labels) if said]
        assert list(english.dictionary[word]) == theirs


def test_comments_tabs_and_windows_line_endings_change_nothing(tmp_path):
    path = tmp_path / "words.dict"
    path.write_bytes(b";; a comment\r\nread\tR  IY D \r\n\r\nread(2) R EH D\r\n")
    check_dictionary(path, PHONES)
    assert dict(read_dictionary(path)) == READ


def test_a_rewritten_dictionary_is_read_afresh(tmp_path):
    path = tmp_path / "words.dict"
    write_dictionary(path, {"red": [("R", "EH", "D")]})
    assert "red" in read_dictionary(path)
    write_dictionary(path, READ)
    assert dict(read_dictionary(path)) == READ


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        (b"reed R IY1 D", "the acoustic model has no phone 'IY1'"),
        (b"reed", "'reed' has 0 phones"),
        (b"reed" + b" R" * 600, "'reed' has 600 phones"),
        (b"reed(2) R IY D", "comes before its word"),
        (b"<sil> R", "is reserved"),
        (b"re\0ed R IY D", "invisible character"),
        (b"r\xe9d R EH D", "not in UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_line_that_pocketsphinx_could_not_use_is_refused(tmp_path, second_line, cause):
    (tmp_path / "words.dict").write_bytes(b"red R EH D\n" + second_line)
    with pytest.raises(InputError, match=f"words.dict, line 2: .*{cause}"):
        check_dictionary(tmp_path / "words.dict", PHONES)


def test_an_empty_dictionary_is_refused(tmp_path):
    (tmp_path / "words.dict").write_text("## nothing\n")
    with pytest.raises(InputError, match="has no words"):
        check_dictionary(tmp_path / "words.dict", PHONES)
