"""Mexican Spanish spelling, by rule, in the phones of CMU Sphinx's Spanish model.

That model marks no stress, so a missing accent changes nothing. It also keeps z apart from s and
ll from y, though Mexicans say them alike. Each rule gives the phone that it was trained on.
"""

import re
import unicodedata

from crowdscribe.engines.sphinx.pronunciation.dictionary import Pronunciation

# The first rule that matches at a letter wins. Any other letter is the phone of the same name.
_RULES = [
    ("ch", "ch"),
    ("ll", "ll"),
    ("rr|^r|(?<=n)r", "rr"),
    ("s?c(?=[ei])", "z"),
    ("qu(?=[ei])|c?k|[cq]", "k"),
    ("g(?=[ei])", "j"),
    ("gu(?=[ei])", "g"),
    ("[üw]", "u"),
    ("(?<=me)x(?=ic|iq)|(?<=^oa)x|(?<=^te)x(?=as$|an)|^x(?=alap|avier|imen)", "j"),
    ("^x", "s"),
    ("y(?![aeiou])", "i"),
    ("ñ", "gn"),
    ("v", "b"),
    ("ph", "f"),
    ("[h']", ""),
]
_PATTERN = re.compile("|".join(f"({pattern})" for pattern, _ in _RULES) + "|.")
_CONSONANTS = "bcdfghjklmnñpqrstvwxz"
_NAMES = "be ce de efe ge ache jota ka ele eme ene eñe pe cu ere ese te ve dobleu equis zeta"
_LETTER_NAMES = dict(zip(_CONSONANTS, _NAMES.split(), strict=True))

SPANISH_PHONES = frozenset([*"abdefgijklmnoprstuxyz", "ch", "gn", "ll", "rr"])


def spanish_pronunciation(word: str) -> Pronunciation:
    """Empty for a word in another script. One without vowels is spelled out."""
    letters = unicodedata.normalize("NFD", word.lower())
    letters = letters.replace("n\u0303", "ñ").replace("u\u0308", "ü")
    letters = re.sub("[\u0300-\u036f]", "", letters)
    if not re.fullmatch("[a-zñü']+", letters):
        return ()
    if not re.search("[aeiouüy]", letters):
        names = [_LETTER_NAMES[letter] for letter in letters.replace("'", "")]
        return tuple(phone for name in names for phone in spanish_pronunciation(name))
    matches = _PATTERN.finditer(letters)
    phones = (_RULES[m.lastindex - 1][1] if m.lastindex else m[0] for m in matches)
    return tuple(filter(None, phones))
