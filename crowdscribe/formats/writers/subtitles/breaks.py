"""Where a text may break, and how much each break would trouble its reader."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

from crowdscribe.formats.writers.subtitles.unspaced import cuts_between_words
from crowdscribe.text.languages import MIXED
from crowdscribe.text.reading.abbreviations import ABBREVIATIONS
from crowdscribe.text.words import is_unspaced

_SENTENCE, _CLAUSE, _PHRASE, _WORD, _BOUND = 0.0, 0.4, 0.7, 1.1, 2.0
_STRANDING, _DISPUTED = 0.9, 3.0  # on top of those
_SENTENCE_END = regex.compile(r"[.!?…。！？؟।][\"”’»)」』]*$")
_CLAUSE_END = regex.compile(r"[,;:–—、，；：،][\"”’»)」』]*$")
_CLOSING = regex.compile(r"[!?;:»”%]+[.,]?")  # French sets these off with a space.
_MARKS = regex.compile(r"[\p{Mn}\p{Me}\p{Cf}]")
_KANA_ENDING = regex.compile(r"\p{Hiragana}")

# Conjunctions and prepositions open a phrase: a break is good before them, and bad after.
_OPENERS = {
    "en": "and but or because so that which who when where while if although until unless than as"
    " after before in on at to for with from by into about through between without",
    "es": "y e o pero porque que cuando donde mientras si aunque como ni"
    " a al en con por para sin sobre desde hasta entre",
    "fr": "et ou mais parce que qui quand où si comme à au aux en dans avec pour par sans sur chez",
    "de": "und oder aber weil dass wenn als ob wie in im mit für von vom zu zum zur bei nach ohne",
    "pt": "e ou mas porque que quando onde se como em no na com por para sem sobre até entre",
    "it": "e o ma perché che quando dove se come a al in nel con per da su senza tra",
    "zh": "但是 因为 因為 所以 如果 然后 然後 而且 虽然 雖然 或者 和 在 把 被 从 從",
    "th": "และ แต่ หรือ เพราะ ถ้า เมื่อ ซึ่ง เพื่อ ใน จาก",
}
# Articles, possessives, subjects, auxiliaries and the like lean on the word that follows.
_LEANERS = {
    "en": "a an the of my your his its our their i we he she they not very"
    " has have had been would could should",
    "es": "el la los las un una unos unas de del mi mis tu tus su sus me te se le les no muy",
    "fr": "le la les un une des de du mon ma mes son sa ses je tu il elle ils ne très",
    "de": "der die das den dem des ein eine einen einem einer mein meine sehr",
    "pt": "o a os as um uma de do da dos das meu minha seu sua não muito",
    "it": "il lo la i gli le un uno una di del della mio mia non molto",
    "th": "การ ความ ไม่ จะ ของ โรง ผู้ นัก",
}
# In Thai these lean on the word before: demonstratives, particles and the ends of compounds.
_THAI_ENDINGS = frozenset(
    ["นี้", "นั้น", "ครับ", "ค่ะ", "คะ", "นะ", "แล้ว", "กัน", "กับ", "ถึง", "ไหม", "ด้วย"]
)
_OPENING, _LEANING = (
    {code: frozenset(words.split()) for code, words in table.items()}
    | {MIXED: frozenset(f"{table['en']} {table['es']}".split())}
    for table in (_OPENERS, _LEANERS)
)


def width(text: str) -> int:
    """In the room of a Latin letter: a Chinese character takes two, and an accent none."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in _MARKS.sub("", text))


def ends_a_sentence(text: str, language: str) -> bool:
    last = text.rsplit(maxsplit=1)[-1]
    is_title = last[:1].isupper() and last[:-1].lower() in ABBREVIATIONS.get(language, {})
    return _SENTENCE_END.search(last) is not None and not is_title


def break_costs(text: str, language: str) -> dict[int, float]:
    """By each place in the text at which a line may start, in order."""
    words = list(_words(text))
    costs = [
        _cost(before, after, text[start - 1].isspace(), language) + _DISPUTED * (not sure)
        for (_, before, _), (start, after, sure) in pairwise(words)
    ]
    # A sentence's first or last words should not be left on a line with another sentence.
    ends = {at for at, cost in enumerate(costs) if cost == _SENTENCE}
    stranding = {at + step for at in ends for step in (-2, -1, 1, 2)}
    return {
        start: cost + _STRANDING * (at in stranding and cost > _CLAUSE)
        for at, ((start, _, _), cost) in enumerate(zip(words[1:], costs, strict=True))
    }


def _words(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each with its place and its punctuation, and whether it surely begins a word."""
    for chunk in regex.finditer(r"[^\s\p{Cs}]+", text):
        run = chunk[0]
        cuts = {0: True} | (cuts_between_words(run) if any(map(is_unspaced, run)) else {})
        for start, end in pairwise([*cuts, len(run)]):
            yield chunk.start() + start, run[start:end], cuts[start]


def _cost(before: str, after: str, spaced: bool, language: str) -> float:
    if _CLOSING.fullmatch(after):
        return 2 * _BOUND
    if ends_a_sentence(before, language):
        return _SENTENCE
    if _CLAUSE_END.search(before) or (spaced and is_unspaced(before[-1]) and is_unspaced(after)):
        return _CLAUSE
    openers, leaners = _OPENING.get(language, ()), _LEANING.get(language, ())
    if (
        before.lower() in openers
        or before.lower() in leaners
        or before[-1] in ".«·"
        or before[-1].isdecimal()
    ):
        return _BOUND
    if after.lower() in openers:
        return _PHRASE
    # A lone letter with no space after it is often a piece of a word that the dictionary misread.
    is_piece = len(before) == 1 and width(before) == 1
    return _BOUND if not spaced and (is_piece or _is_suffix(after)) else _WORD


def _is_suffix(word: str) -> bool:
    """A particle, an ending, or the last character of a compound that the dictionary lacks."""
    letters = [letter for letter in word if letter.isalpha()]
    return len(letters) == 1 or word in _THAI_ENDINGS or _KANA_ENDING.match(word) is not None
