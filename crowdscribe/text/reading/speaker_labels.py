"""Labels such as "Doctor:", which say who speaks and are never speech.

>>> without_labels("Doctor: Any pain? Patient: One thing: my knee.").split()
['Any', 'pain?', 'One', 'thing:', 'my', 'knee.']
"""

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
_NUMBERED = rf"(?i:(?:{_ROLES})[ _]?#?(?:\d{{1,2}}|[b-hj-z]|a|one|two|three|uno|dos|tres))"
_NAME = r"\p{Lu}[\p{L}'’-]{0,20}"
_TITLED = rf"(?:Dr|Dra|Mr|Mrs|Ms|Sr|Sra|Doctor|Doctora|Nurse|Patient)\.? {_NAME}"
_LABEL = regex.compile(
    rf"(?<![\w'’])(?:(?P<numbered>{_NUMBERED})|(?P<titled>{_TITLED})"
    rf"|(?P<role>(?i:(?:{_ROLES})(?: (?:speaker|voice))?|[sp]\d)|[QA])"
    rf"|(?P<name>{_NAME}(?: {_NAME})?)) ?[:：](?![\d/])"
)
# Matched backwards from a label: the start of the text, of a line or of a sentence, or a tag.
_OPENING = regex.compile(r"(?r)(?:^|[\n\r.!?…。！？\]])[\s\"”’»)>*–—-]{0,12}")
_ARTICLE = regex.compile(
    r"(?ri)\b(?:the|an?|my|your|his|her|our|their|this|that|to|el|la|al|del|un|una|mi|su) "
)
_CAPITAL = regex.compile(r"\W{0,4}\p{Lu}")


def without_labels(text: str) -> str:
    """A name with a colon could be "Remember:", so it is a label only among other labels."""
    found = list(_LABEL.finditer(text))
    openers = [label for label in found if _OPENING.match(text, 0, label.start())]
    sure = [label for label in openers if not label["name"]]
    names = [label for label in openers if label["name"] and _CAPITAL.match(text, label.end())]
    labels = sure + names if len(sure + names) > 1 else sure
    labels += [label for label in found if label["numbered"]]
    if sure:  # Those who type no full stops go on: "doctor: any pain patient: no".
        roles = (label for label in found if label["role"])
        labels += [label for label in roles if not _ARTICLE.match(text, 0, label.start())]
    kept, start = [], 0
    for first, last in sorted({label.span() for label in labels}):
        kept.append(text[start:first])
        start = last
    return " ".join([*kept, text[start:]])
