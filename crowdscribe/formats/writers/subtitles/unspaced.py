"""Where words end in scripts without spaces. Most sites never load these libraries."""

import os
from itertools import accumulate

import regex

_THAI, _HAN = regex.compile(r"\p{Thai}"), regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


def cuts_between_words(run: str) -> dict[int, bool]:
    """By ICU's dictionaries, less the places that its rules for lines forbid, as before "。".

    Each says whether it is sure. Those dictionaries lack compounds and names that others have.
    """
    from icu4py.breakers import LineBreaker, WordBreaker

    words, lines = (set(accumulate(map(len, kind(run, "")))) for kind in (WordBreaker, LineBreaker))
    agreed = set(accumulate(map(len, _second_opinion(run)))) or words
    return {cut: cut in agreed for cut in sorted((words & lines) - {len(run)})}


def _second_opinion(run: str) -> list[str]:
    words: list[str] = []
    if _THAI.search(run):
        os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")  # Or it makes a folder in one's home.
        from pythainlp.tokenize import newmm

        words = newmm.segment(run, safe_mode=True)
    elif _HAN.search(run) and not _KANA.search(run):
        import rjieba

        words = rjieba.cut(run)
    return words
