"""What a transcriber types about the sound, and nobody said: [inaudible], (laughs), <noise>.

A tag that is not known to name a sound marks a gap: speech that the text lacks.
"""

from collections.abc import Iterable

import regex

GAP = "[inaudible]"  # every tag for a gap is voted on as this one

_GAPS = (
    r"inaudible|unintelligible|intelligible|indistinct|indiscernible|unclear|crosstalk|unk"
    r"|ininteligible|incomprensible|incompréhensible|unverständlich|inaudível|неразборчиво"
)
_SOUNDS = (
    r"laugh\w*|chuckl\w*|cough\w*|sigh(?:s|ing)?|sneez\w*|breath\w*|clears throat|music|noises?"
    r"|silence|pause|applause|beeps?|static|no speech|blank_audio"
    r"|risas?|ruidos?|música|silencio|tos|tose|pausa|aplausos|suspiros?|sin habla|sin voz"
    r"|rires?|musique|bruit|lacht|lachen|musik|risos|смех|музыка|шум|笑声?|音乐|音楽"
)
TAG = regex.compile(
    r"\[[^\[\]]{0,80}\]|\{[^{}]{0,80}\}|【[^【】]{0,80}】|</?\p{L}[\p{L}_]{0,30}/?>"
    rf"|[(*（<]\s?(?:{_GAPS}|{_SOUNDS})\b[^()*（）<>]{{0,30}}[)*）>]"
    r"|\(\s?[?.…]{1,5}\s?\)|(?<!\w)_{3,}(?!\w)",
    regex.IGNORECASE,
)
_NAMES_A_GAP = regex.compile(rf"\b(?:{_GAPS})\b", regex.IGNORECASE)
_NAMES_A_SOUND = regex.compile(rf"\b(?:{_SOUNDS})\b", regex.IGNORECASE)


def tag_word(typed: str) -> str:
    """What a tag counts as in a vote."""
    if _NAMES_A_GAP.search(typed):
        return GAP
    if sound := _NAMES_A_SOUND.search(typed):
        return f"[{sound[0].lower().replace(' ', '_')}]"
    # Braces hold fillers, as in {um}, and angle brackets markup.
    return "[noise]" if typed[0] in "{<" else GAP


def is_tag(word: str) -> bool:
    return word.startswith("[")


def speech(words: Iterable[str]) -> list[str]:
    """Without tags, and without the "" of empty slots."""
    return [word for word in words if word and word[0] != "["]


def has_gap(text: str) -> bool:
    return any(tag_word(tag) == GAP for tag in TAG.findall(text))
