"""Which recogniser listens to an event."""

from crowdscribe.apps.corpus.drafts.choice import drafter_for, sphinx_drafter
from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.events.models import Event, Sound
from crowdscribe.captions.settings import Method


def listeners_for(event: Event) -> list[Drafter]:
    """The project's drafting model, and then Sphinx for when that is off or cannot be had."""
    if event.sound == Sound.NONE or event.method != Method.BEST:
        return []
    first = drafter_for(event.project, event.language)
    spare = None if first and first.is_sphinx else sphinx_drafter(event.project, event.language)
    return [one for one in (first, spare) if one]


def machine_leads(event: Event) -> bool:
    return any(not one.is_sphinx for one in listeners_for(event))
