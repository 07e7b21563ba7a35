"""A project's tabs: its sections, and the pages of the section that is open."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, TYPISTS, ProjectRequest
from crowdscribe.apps.accounts.models import Role

register = template.Library()

TRANSCRIBE = gettext_noop("Transcribe")
SECTIONS = {
    "Overview": [("project", "Overview", READERS)],
    "Audio": [
        ("recordings", "Recordings", READERS),
        ("speakers", "Speakers", REQUESTERS),
        ("import", "Import", REQUESTERS),
        ("privacy", "Privacy", REQUESTERS),
    ],
    "Work": [
        ("batches", "Batches", READERS),
        ("spending", "Spending", READERS),
        ("review", "Review", REQUESTERS),
        ("reports", "Reported clips", REQUESTERS),
        ("pay", "Pay", REQUESTERS),
    ],
    "Crowd": [
        ("transcribers", "Transcribers", READERS),
        ("statistics", "Statistics", READERS),
        ("people", "Invitations", REQUESTERS),
        ("links", "Public links", REQUESTERS),
        ("prolific", "Prolific", REQUESTERS),
    ],
    "Transcripts": [
        ("clips", "Clips", READERS),
        ("correct", "Correct", REQUESTERS),
        ("export", "Export", READERS),
    ],
    "Research": [("experiments", "Experiments", READERS), ("models", "Models", READERS)],
    "Live": [("events", "Live captions", READERS)],
    "Settings": [
        ("settings", "Project", REQUESTERS),
        ("work-settings", "Workbench and budget", REQUESTERS),
        ("audit", "Audit trail", REQUESTERS),
        ("delete-project", "Delete", REQUESTERS),
    ],
    TRANSCRIBE: [("work", TRANSCRIBE, TYPISTS), ("earnings", gettext_noop("Earnings"), TYPISTS)],
}


class Tab(NamedTuple):
    title: str
    address: str
    current: bool


@register.inclusion_tag("parts/navigation.html")
def navigation(request: ProjectRequest) -> dict[str, Any]:
    sections = {
        section: {
            reverse(name, args=[request.project.slug]): title
            for name, title, roles in pages
            if request.role in roles
        }
        for section, pages in SECTIONS.items()
    }
    above = (at for pages in sections.values() for at in pages if request.path.startswith(at))
    here = max(above, key=len, default="")
    if request.role == Role.TRANSCRIBER:
        own = sections[TRANSCRIBE].items()
        return {"tabs": [Tab(gettext(title), at, at == here) for at, title in own]}
    opened = next((pages for pages in sections.values() if here in pages), {})
    return {
        "tabs": [Tab(name, next(iter(at)), here in at) for name, at in sections.items() if at],
        "pages": [Tab(title, at, at == here) for at, title in opened.items() if len(opened) > 1],
    }
