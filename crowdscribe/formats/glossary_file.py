"""A glossary's file: a term on each line."""

from pathlib import Path

from crowdscribe.errors import InputError
from crowdscribe.formats.tables.encodings import text_lines
from crowdscribe.text.glossary import terms_in

MOST_BYTES = 2_000_000
LONGEST_TERM = 100  # characters


def read_glossary(path: Path, language: str) -> list[str]:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path}: a glossary may have at most {MOST_BYTES:,} bytes")
    lines = text_lines(path.read_bytes(), str(path), language, "save it as UTF-8 text")
    spellings = [term.spelling for term in terms_in(lines)]
    if len(longest := max(spellings, key=len, default="")) > LONGEST_TERM:
        raise InputError(f"{path}: {longest[:30]!r}… is too long; put one term on each line")
    return spellings
