"""What a transcriber types about the sound, and nobody said: [inaudible], (laughs), <noise>.

A tag that is not known to name a sound marks a gap: speech that the text lacks.
"""

from collections.abc import Iterable

import regex

from crowdscribe.text.reading.speaker_labels import without_labels

GAP = "[inaudible]"  # every tag for a gap is voted on as this one

_GAPS = (
    r"inaudible|unintelligible|intelligible|indistinct|indiscernible|unclear|crosstalk|unk"
    r"|garbled|mumbl\w+"
    r"|ininteligible|incomprensible|incompréhensible|unverständlich|inaudível|неразборчиво"
)
_SOUNDS = (
    r"laugh\w*|chuckl\w*|cough\w*|sigh(?:s|ing)?|sneez\w*|breath\w*|cr(?:ies|ying)|clears throat"
    r"|music|noises?|silence|pause|applause|beeps?|static|no speech|blank_audio|phone rings"
    r"|risas?|ruidos?|música|silencio|tos|tose|pausa|aplausos|suspiros?|sin habla|sin voz"
    r"|rires?|musique|bruit|lacht|lachen|musik|risos|смех|музыка|шум|笑声?|音乐|音楽"
)
# All of the tag must name the sound: "(cough not improving)" is speech.
_SOUND = (
    rf"\s?(?:(?:background|loud|long|short|soft) )?(?P<sound>{_SOUNDS})"
    r"(?: (?:playing|plays|loudly|softly|de fondo|[\d:]{1,8}))?[.!]?\s?"
)
TAG = regex.compile(
    r"\[[^\[\]]{0,80}\]|\{[^{}]{0,80}\}|【[^【】]{0,80}】|</?\p{L}[\p{L}_]{0,30}/?>"
    rf"|[(*（<](?:\s?(?:{_GAPS})\b[^()*（）<>]{{0,30}}|{_SOUND})[)*）>]"
    r"|\(\s?[?.…]{1,5}\s?\)|(?<!\w)_{3,}(?!\w)",
    regex.IGNORECASE,
)
_NAMES_A_SOUND = regex.compile(rf".(?:{_SOUND}|(?P<sound>u[mh]+|er|ah|hm+)).", regex.IGNORECASE)
_MARKUP = regex.compile(r"</\w+>|<(?:[biup]|br|em|strong|span|div)/?>", regex.IGNORECASE)


def tag_word(typed: str) -> str:
    """What a tag counts as in a vote."""
    if named := _NAMES_A_SOUND.fullmatch(typed):
        return f"[{named['sound'].lower().replace(' ', '_')}]"
    return "[markup]" if _MARKUP.fullmatch(typed) else GAP


def is_tag(word: str) -> bool:
    return word.startswith("[")


def speech(words: Iterable[str]) -> list[str]:
    """Without tags, and without the "" of empty slots."""
    return [word for word in words if word and word[0] != "["]


def has_gap(text: str) -> bool:
    if not TAG.search(text):
        return False
    return any(tag_word(tag[0]) == GAP for tag in TAG.finditer(without_labels(text)))
