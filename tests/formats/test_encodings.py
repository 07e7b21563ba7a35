import pytest

from crowdscribe import InputError
from crowdscribe.formats.answer_table import read_answers

RUSSIAN, POLISH, CHINESE = "привет как дела", "dzień dobry, słucham", "我有三个苹果"
WESTERN = [
    "¿Qué? ¡Sí! it’s “fine” – 5€ ½",
    "Ação é ótimo",
    "hääyö",
    "Hola¿qué tal?",
    "José Núñez",
    "naïve café",
    "Zoë said so",
    "größer äöü",
    "çà, créée à côté",
]


def read(tmp_path, *texts, language="en"):
    rows = b"".join(b"c%d\tw\t%s\n" % row for row in enumerate(texts))
    (path := tmp_path / "answers.tsv").write_bytes(b"clip\tworker\ttext\n" + rows)
    return [answer.text for answer in read_answers(path, language=language)]


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        (RUSSIAN, "cp1251", "ru"),
        (POLISH, "cp1250", "Polish"),
        (CHINESE, "gbk", "zh"),
        ("καλημέρα σας", "cp1253", "el"),
        ("nasılsın ağabey", "cp1254", "tr"),
        ("שלום עולם", "cp1255", "he"),
        ("今日は天気がいい", "cp932", "ja"),
        ("el niño está aquí", "cp1252", "ru"),
        *((text, "cp1252", "en") for text in WESTERN),
    ],
)
def test_windows_code_page_for_the_language_is_read(tmp_path, text, encoding, language):
    assert read(tmp_path, text.encode(encoding), language=language) == [text]


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        (RUSSIAN, "cp1251", "en"),
        ("да", "cp1251", "en"),
        ("Dziękuję, proszę pana", "cp1250", "en"),
        ("Děkuji, dobře", "cp1250", "en"),
        ("Teşekkür ederim", "cp1254", "en"),
        (RUSSIAN, "koi8_r", "ru"),
        ("Proszę się śmiać", "iso8859_2", "pl"),
        ("こんにちは", "euc_jp", "ja"),
        ("Привет", "koi8_r", "ru"),
        (POLISH, "cp1250", "en"),
        (CHINESE, "gbk", "en"),
        ("nasılsın", "cp1254", "en"),
        ("el niño está aquí", "cp850", "es"),
        ("el niño está aquí", "mac_roman", "es"),
    ],
)
def test_another_code_page_is_refused_by_its_row(tmp_path, text, encoding, language):
    with pytest.raises(InputError, match=r"row 3: .*encoding"):
        read(tmp_path, b"fine", text.encode(encoding), language=language)


@pytest.mark.parametrize(
    ("text", "language"), [("el niño", "es"), (RUSSIAN, "ru"), (CHINESE, "zh")]
)
def test_a_stray_byte_is_refused_by_its_row(tmp_path, text, language):
    with pytest.raises(InputError, match="row 3: the byte 0x92"):
        read(tmp_path, text.encode(), b"it\x92s fine", language=language)


def test_a_null_character_is_refused_by_its_row(tmp_path):
    with pytest.raises(InputError, match=r"row 2: has a null character \(U\+0000\)"):
        read(tmp_path, b"good\0 day", b"good day")
