"""Text in paragraphs, and Word files as mammoth reads them."""

import html
import io
import re
import zipfile

import mammoth

from tests.formats.writers.passages import AWKWARD_PIECES, VISIT, passage, written

STYLES = """
p[style-name='Speech'] => p:fresh
p[style-name='Remark'] => aside:fresh
r[style-name='Speaker'] => b
r[style-name='Time'] => time
"""


def as_html(entries):
    result = mammoth.convert_to_html(io.BytesIO(written("docx", entries)), style_map=STYLES)
    assert not result.messages
    return result.value


def paragraphs(entries):
    return written("paragraphs", entries).decode().rstrip("\n").split("\n\n")


def test_paragraphs_have_speakers_times_and_marks():
    assert paragraphs(VISIT) == [
        "talk",
        "[0:01] Dr Núñez: Good morning. Take 25 [laughs] of them.",
        "[0:04] Ana: Me duele mucho.",
        "[not transcribed: 0:10 to 0:25]",
        "[unchecked machine draft: 1:01:01 to 1:01:02]",
        "[1:01:01] Dr Núñez: Since when? Tell me.",
    ]


def test_a_paragraph_ends_at_a_pause_and_where_the_checked_text_resumes():
    entries = [passage("One."), passage("Two.", 9, unchecked=True), passage("Three.", 10)]
    assert [line[:6] for line in paragraphs(entries)[1:]] == [
        "[0:00]",
        "[unche",
        "[0:09]",
        "[0:10]",
    ]


def test_a_monologue_is_broken_between_sentences():
    halves = ["We walked a long way with Mr.", "Brown and then came home."] * 40
    found = paragraphs([passage(text, 2.5 * at) for at, text in enumerate(halves)])[1:]
    assert len(found) > 3 and all(text.endswith("home.") for text in found)
    assert " ".join(text.partition(" ")[2] for text in found) == " ".join(halves)


def test_chinese_clips_join_with_no_space_and_imported_ones_stay_apart():
    chinese = [passage("你好。", language="zh"), passage("请坐。", 1, language="zh")]
    imported = [passage("Yes.", clip=name, recording=None) for name in "ab"]
    assert paragraphs(chinese + imported)[1:] == ["[0:00] 你好。请坐。", "[a] Yes.", "[b] Yes."]


def test_a_word_file_has_the_same_paragraphs_in_styles():
    assert as_html(VISIT) == (
        "<h1>talk</h1>"
        "<p><time>0:01\t</time><b>Dr Núñez: </b>Good morning. Take 25 [laughs] of them.</p>"
        "<p><time>0:04\t</time><b>Ana: </b>Me duele mucho.</p>"
        "<aside>[not transcribed: 0:10 to 0:25]</aside>"
        "<aside>[unchecked machine draft: 1:01:01 to 1:01:02]</aside>"
        "<p><time>1:01:01\t</time><b>Dr Núñez: </b>Since when? Tell me.</p>"
    )


def test_word_is_told_each_clips_language_and_direction():
    content = written("docx", [VISIT[2], passage("مرحبا بك", 20, language="ar")])
    body = zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml").decode()
    assert re.findall(r"<w:(bidi|rtl|lang [^/]*)/>", body) == [
        'lang w:val="es"',
        *["bidi", "rtl", 'lang w:bidi="ar"'],
    ]


def test_typed_text_stays_text():
    text = speaker = recording = "x".join(AWKWARD_PIECES)

    def visible(text):
        return "".join(filter(str.isprintable, text)).replace(" ", "")

    entries = [passage(text, 0, speaker, recording=recording)]
    shown = re.fullmatch("<h1>(.*)</h1><p><time>0:00\t</time><b>(.*)</b>(.*)</p>", as_html(entries))
    assert [visible(html.unescape(part)) for part in shown.groups()] == [
        visible(part) for part in (recording, f"{speaker}:", text)
    ]
    lines = written("paragraphs", entries).decode().splitlines()
    assert len(lines) == 3 and all(map(str.isprintable, lines))


def test_speech_for_which_the_machine_wrote_nothing_is_a_hole():
    drafts = [
        passage("Well.", 0, "Ana", "one", unchecked=True),
        passage("", 1, "Bo", "a cough", unchecked=True),
        passage("", 2, "Bo", "dropped", unchecked=True, end=9),
        passage("", 9, "Bo", "heard by people", end=15),
    ]
    text = written("paragraphs", drafts).decode()
    assert text.count("not transcribed") == text.count("[not transcribed: 0:02 to 0:09]") == 1
