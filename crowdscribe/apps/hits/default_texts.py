"""The instructions and the consent text that a requester starts from."""

from django.utils import translation
from django.utils.translation import gettext, gettext_noop

from crowdscribe.apps.accounts.models import Project

INSTRUCTIONS = gettext_noop(
    """Type every word that you hear, in the language in which it is spoken. Do not translate.

- Keep the speaker's own words and grammar: "gonna" stays "gonna". Do not tidy or summarise.
- Keep repeated words and false starts. Leave out coughs, laughter and "um".
- Use ordinary spelling, capitals and punctuation, with accents where the language has them.
- Write numbers as they are said: "nineteen oh five", "a hundred and ten".
- If you are unsure of a word, give your best guess. Type [inaudible] only where you cannot guess.
- A clip may start or end in mid-sentence. Type only what is in it.
- If nobody speaks, type [no speech].

Answer the questions frankly. Saying that a clip was hard does not lower your pay."""
)
REVIEW_INSTRUCTIONS = gettext_noop(
    """A machine has written this clip down, and makes mistakes. Listen, and go by what you hear.

- Keep the speaker's own words and grammar. Do not tidy, summarise or translate.
- Change a word only if you hear another. Capitals and punctuation may stay as they are.
- Type [inaudible] only where you cannot guess."""
)
CONSENT = gettext_noop(
    "You will listen to short recordings and type what is said. We keep your participant ID, "
    "your answers and how long they took, and may use the answers to train speech recognisers. "
    "Do not copy or share the recordings. You may stop at any time."
)


def for_project(default: str, project: Project) -> str:
    """In the project's language if the site speaks it, and else in English."""
    with translation.override(project.language):
        return gettext(default)


def for_reader(text: str) -> str:
    """An English default that the requester left as it was is shown in the page's language."""
    for default in (INSTRUCTIONS, REVIEW_INSTRUCTIONS, CONSENT):
        if text.split() == default.split():
            return gettext(default)
    return text
