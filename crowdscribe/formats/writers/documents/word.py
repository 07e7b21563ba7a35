"""Writes transcripts as a Word document, whose styles a reader can change."""

import io
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import groupby

import docx
import regex
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run

from crowdscribe.formats.writers.documents.paragraphs import Paragraph, paragraphs_of
from crowdscribe.formats.writers.marks import Entry, Mark
from crowdscribe.formats.writers.passage import one_line
from crowdscribe.text.languages import MIXED, locale_of

_INDENT = Cm(1.8)
_GREY = RGBColor(0x59, 0x59, 0x59)
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_EAST_ASIAN = ("zh", "yue", "ja", "ko")


def word_bytes(entries: Iterable[Entry]) -> bytes:
    """Each recording starts a page, under its name."""
    document = _blank()
    # Adding to the end searches the whole body each time, and so does naming a style.
    end = document.add_paragraph()

    def add(text: str, style_id: str) -> WordParagraph:
        paragraph = end.insert_paragraph_before(one_line(text))
        paragraph._p.style = style_id
        return paragraph

    recordings = groupby(paragraphs_of(entries), lambda block: block.recording)
    for number, (recording, blocks) in enumerate(recordings):
        if recording or number:
            heading = add(recording or "Clips", "Heading1")
            heading.paragraph_format.page_break_before = number > 0
        for block in blocks:
            if isinstance(block, Mark):
                add(f"[{block}]", "Remark")
            else:
                _fill(add("", "Speech"), block)
    document.element.body.remove(end._p)
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _fill(target: WordParagraph, paragraph: Paragraph) -> None:
    if _reads_leftward(paragraph.first.language, paragraph.text):
        target._p.get_or_add_pPr().append(OxmlElement("w:bidi"))
    target.add_run(paragraph.place + ("\t" if paragraph.recording else "  "))._r.style = "Time"
    if paragraph.speaker:
        target.add_run(f"{paragraph.speaker}: ")._r.style = "Speaker"
    for language, pieces in groupby(paragraph.pieces, lambda piece: piece[1]):
        _set_language(target.add_run("".join(text for text, _ in pieces)), language)


def _reads_leftward(language: str, text: str) -> bool:
    """By its letters too, since such a language may be typed in Latin ones."""
    return locale_of(language).text_direction == "rtl" and bool(_RIGHT_TO_LEFT.search(text))


def _set_language(run: Run, language: str) -> None:
    """So that each clip's spelling is checked in its own language."""
    if language == MIXED:
        run.font.no_proof = True
        return
    script = "w:eastAsia" if language in _EAST_ASIAN else "w:val"
    if _reads_leftward(language, run.text):
        run.font.rtl, script = True, "w:bidi"
    run._r.get_or_add_rPr().append(OxmlElement("w:lang", {qn(script): one_line(language)}))


def _blank() -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = "Transcript", "", ""
    about.created = about.modified = datetime.now(UTC)
    _add_styles(document)
    section = document.sections[0]
    section.left_margin = section.right_margin = Cm(2.5)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    return document


def _add_styles(document: Document) -> None:
    styles = document.styles
    styles["Normal"].font.name = "Calibri"
    styles["Heading 1"].paragraph_format.space_after = Pt(10)
    speech, remark = (styles.add_style(n, WD_STYLE_TYPE.PARAGRAPH) for n in ("Speech", "Remark"))
    for style in (speech, remark):
        style.base_style, style.paragraph_format.left_indent = styles["Normal"], _INDENT
    speech.paragraph_format.first_line_indent = -_INDENT
    speech.paragraph_format.tab_stops.add_tab_stop(_INDENT)
    remark.font.italic, remark.font.color.rgb = True, _GREY
    styles.add_style("Speaker", WD_STYLE_TYPE.CHARACTER).font.bold = True
    time = styles.add_style("Time", WD_STYLE_TYPE.CHARACTER).font
    time.size, time.color.rgb = Pt(9), _GREY
