"""What a transcriber types about the sound, and nobody said: [inaudible], (laughs), <noise>.

A tag that is not known to name a sound marks a gap: speech that the text lacks. A private tag,
such as [name], is a gap that was made on purpose, and whose sound is hidden too.
"""

from collections.abc import Iterable

import regex

from crowdscribe.text.reading.speaker_labels import without_labels

GAP = "[inaudible]"  # every tag for a gap is voted on as this one, but for the private ones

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
_PRIVATE = {
    "[name]": r"(?:sur)?names?|nombres?|apellidos?|nom|nome",
    "[place]": r"place|location|address|city|town|lugar|direcci[oó]n|ciudad|domicilio",
    "[date]": r"date(?: of birth)?|dob|birthday|fecha",
    "[number]": r"number|(?:tele)?phone|mrn|ssn|id|n[uú]mero|tel[eé]fono|expediente",
    "[hidden]": r"hidden|redacted|private|anonymi[sz]ed|e-?mail|pii|oculto|privado|correo",
}
PRIVATE_TAGS = tuple(_PRIVATE)
# As in [patient's name], [NAME_2], [name removed] and [nombre del paciente].
_IS_PRIVATE = {
    tag: regex.compile(
        rf"[\[{{<【]\s?(?:[\p{{L}}'’]+[ _]){{0,2}}(?:{words})"
        r"(?:[ _]?\d{1,2}| (?:redacted|removed|omitted|omitido)| (?:of|del?) [\p{L} ]{1,30})?"
        r"\s?[\]}>】]",
        regex.IGNORECASE,
    )
    for tag, words in _PRIVATE.items()
}
_MARKUP = regex.compile(r"</\w+>|<(?:[biup]|br|em|strong|span|div)/?>", regex.IGNORECASE)


def tag_word(typed: str) -> str:
    """What a tag counts as in a vote."""
    if named := _NAMES_A_SOUND.fullmatch(typed):
        return f"[{named['sound'].lower().replace(' ', '_')}]"
    return "[markup]" if _MARKUP.fullmatch(typed) else private_tag(typed) or GAP


def private_tag(typed: str) -> str | None:
    return next((tag for tag, form in _IS_PRIVATE.items() if form.fullmatch(typed)), None)


def has_private_tag(text: str) -> bool:
    return any(private_tag(tag[0]) for tag in TAG.finditer(text))


def is_gap(word: str | None) -> bool:
    return word == GAP or word in _PRIVATE


def is_tag(word: str) -> bool:
    return word.startswith("[")


def speech(words: Iterable[str]) -> list[str]:
    """Without tags, and without the "" of empty slots."""
    return [word for word in words if word and word[0] != "["]


def has_gap(text: str) -> bool:
    if not TAG.search(text):
        return False
    return any(is_gap(tag_word(tag[0])) for tag in TAG.finditer(without_labels(text)))
