"""Titles and other short forms, and the places where the same letters are something else."""

from collections.abc import Sequence

from crowdscribe.text.equivalence.english_numbers import CARDINALS, ORDINALS

ABBREVIATIONS = {
    "en": {
        "mr": "mister",
        "mrs": "missus",
        "ms": "miss",
        "dr": "doctor",
        "st": "saint",
        "mt": "mount",
        "prof": "professor",
        "capt": "captain",
        "lt": "lieutenant",
        "sgt": "sergeant",
        "jr": "junior",
        "sr": "senior",
        "vs": "versus",
        "etc": "et cetera",
        "ok": "okay",
    },
    "es": {
        "sr": "señor",
        "sra": "señora",
        "srta": "señorita",
        "dr": "doctor",
        "dra": "doctora",
        "ud": "usted",
        "uds": "ustedes",
        "etc": "etcétera",
    },
}
# In capitals these are initials, as in "an ST segment".
INITIALS = frozenset(["MR", "MS", "DR", "ST", "MT", "LT", "JR", "SR", "SRA", "DRA"])
AMBIGUOUS = frozenset(["ms", "dr", "st", "mt", "lt"])  # in English, in any case
_ROADS = {"st": "street", "dr": "drive"}
_ARTICLES = frozenset(["the", "a", "an", "his", "her", "my", "your", "our", "their"])
_NO_NAMES = _ARTICLES | frozenset(
    [
        "and", "or", "but", "so", "if", "as", "at", "by", "for", "from", "in", "into", "near", "of",
        "off", "on", "to", "with", "is", "was", "are", "were", "has", "had", "will", "i", "you",
        "he", "she", "it", "we", "they", "that", "this", "which", "when", "where", "then",
    ]
)  # fmt: skip


def read_abbreviation(
    typed: str, before: str, after: str, said_before: Sequence[str], shouted: bool, language: str
) -> str:
    """The words for one of INITIALS or AMBIGUOUS, between these two pieces of typing."""
    letters = "".join(filter(str.isalpha, typed))
    short = letters.lower()
    title, initials = ABBREVIATIONS[language].get(short, short), " ".join(short)
    ends = not after[:1].isalpha() or typed[-1] in ",;:!?)"
    no_name = ends or after.lower().rstrip(".,;:!?") in _NO_NAMES
    named = not no_name and after[0].isupper() and not shouted
    last = said_before[-1] if said_before else ""
    if language == "en" and not (named and letters.istitle()):
        if short in _ROADS and last in ORDINALS and (no_name or short == "st"):
            return _ROADS[short]
        if short in AMBIGUOUS and last in CARDINALS and (no_name or short != "dr"):
            return short
    if letters in INITIALS and not shouted:
        is_title = named and (typed.endswith(".") or short not in ("ms", "st"))
        return title if is_title else initials
    if language != "en":
        return title
    follows_a_word = before[-1:].isalpha() and last not in _NO_NAMES
    # A sentence's first word has its capital whether or not it is a name.
    follows_a_name = follows_a_word and before[0].isupper() and not shouted
    follows_a_name &= len(said_before) > 1 or no_name or short == "st"
    if named:  # "Main St. John lives there", but "Visit St. John" and "Ask Dr. Lee".
        return "street" if short == "st" and follows_a_name and len(said_before) > 1 else title
    if short in _ROADS and (follows_a_name or (short == "st" and follows_a_word and no_name)):
        return _ROADS[short]
    if short in ("ms", "st") and not letters.istitle() and (no_name or last in _ARTICLES):
        return initials
    return title
