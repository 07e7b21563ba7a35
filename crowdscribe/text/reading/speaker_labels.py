"""Labels such as "Doctor:", which say who speaks and are never speech.

>>> without_labels("Doctor: Any pain? Patient: One thing: my knee.").split()
['Any', 'pain?', 'One', 'thing:', 'my', 'knee.']
"""

from collections import Counter

import regex

_ROLES = (
    r"speaker|spk|person|voice|interviewer|interviewee|respondent|participant|moderator|host|guest"
    r"|narrator|doctor|dr\.?|physician|nurse|patient|therapist|interpreter|client|customer|caller"
    r"|agent|operator|teacher|student|judge|witness|officer|man|woman|male|female|child|mother"
    r"|father|hablante|locutora?|persona|voz|entrevistadora?|entrevistad[oa]|moderadora?|doctora"
    r"|dra\.?|médic[oa]|enfermer[oa]|paciente|intérprete|cliente|agente|operadora?|hombre|mujer"
    r"|madre|padre|docteur|médecin|patiente|locuteur|arzt|ärztin|patientin|sprecher(?:in)?"
    r"|dottore|paziente|doutora?|врач|доктор|пациент|医生|病人|患者|医師|说话人"
)
_NUMBER = r"[ _]?#?\d{1,2}| (?:[a-hj-z]|one|two|three|uno|dos|tres)"
_ROLE = rf"(?i:(?:{_ROLES})(?:(?P<number>{_NUMBER})| speaker| voice)?|[sp]\d)"
_NAME = r"\p{Lu}[\p{L}'’-]{0,20}"
_TITLED = rf"(?:Dr|Dra|Mr|Mrs|Ms|Sr|Sra|Doctor|Doctora|Nurse|Patient)\.? {_NAME}"
_TIME = r"[(\[]\d\d?(?::\d\d){1,2}(?:[.,]\d+)?[)\]]"
_LABEL = regex.compile(
    rf"(?<![\w'’])(?:(?P<role>{_ROLE}|[QA])|{_TITLED}|(?P<name>{_NAME}(?: {_NAME})?))"
    rf"(?: ?{_TIME})? ?[:：](?![\d/])"
    rf"|\[(?:{_ROLE}\]:?|(?!(?i:inaudible|unclear)){_NAME}\]:)"
)
_TIME_STAMP = regex.compile(_TIME)
# These are matched backwards from a label.
_SENTENCE_START = regex.compile(r"(?r)(?:^|[\n\r.!?…。！？\]])[\s\"”’»)>*–—-]{0,12}")
_LINE_START = regex.compile(r"(?r)(?:^|[\n\r])[ \t>*–—-]{0,12}")
_ARTICLE = regex.compile(
    r"(?ri)\b(?:the|an?|my|your|his|her|our|their|this|that|to|el|la|al|del|un|una|mi|su) "
)
_SENTENCE_END = regex.compile(r"[.!?。！？]")


def without_labels(text: str) -> str:
    """Nor time stamps. A name could be "Sodium:", so it must recur, or open one of many lines."""
    found = list(_LABEL.finditer(text))
    openers = [label for label in found if _SENTENCE_START.match(text, 0, label.start())]
    labels = [label for label in openers if not label["name"]]
    lines = [label for label in openers if _LINE_START.match(text, 0, label.start())]
    turns = Counter(label["name"] for label in openers)
    labels += lines if len(lines) > 1 else []
    labels += [label for label in openers if turns[label["name"]] > 1]
    # Those who type no full stops go on: "doctor: any pain patient: no".
    cases = {label[0].islower() for label in labels}
    runs_on = not _SENTENCE_END.search(text)
    for label in found:
        numbered = label["number"] and (labels or not label[0].islower())
        alike = runs_on and label["role"] and label[0].islower() in cases
        if (numbered or alike or label[0][0] == "[") and not _ARTICLE.match(text, 0, label.start()):
            labels.append(label)
    kept, start = [], 0
    for first, last in sorted({label.span() for label in labels}):
        kept.append(text[start:first])
        start = last
    return _TIME_STAMP.sub(" ", " ".join([*kept, text[start:]]))
