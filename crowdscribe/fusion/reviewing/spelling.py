"""A written word apart from its case and punctuation."""

import unicodedata

import regex

from crowdscribe.text.words import split_unspaced

# A number's sign and its decimal point are part of it, as a tag's brackets are.
_PARTS = regex.compile(r"(.*?)((?:[-.,](?=\d)|[\w\p{S}%\[])(?:.*[\w\p{S}%\]])?)(.*)", regex.S)


def written_words(text: str) -> list[str]:
    return [word for chunk in text.split() for word in split_unspaced(chunk)]


def parts(written: str) -> tuple[str, str, str]:
    """The punctuation before it, the wording itself, and the punctuation after it."""
    found = _PARTS.fullmatch(written)
    return (found[1], found[2], found[3]) if found else ("", "", written)


def core(written: str) -> str:
    return parts(written)[1]


def letters(written: str) -> str:
    """What is left of it when case, accents and punctuation make no difference."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", written.casefold())))


def in_place_of(written: str, wording: str) -> str:
    """The wording, within the punctuation that `written` has."""
    before, _, after = parts(written)
    return before + wording + after


def cased_like(model: str, wording: str) -> str:
    if len(model) > 1 and model.isupper():
        return wording.upper()
    return wording[:1].upper() + wording[1:] if model[:1].isupper() else wording
