"""The page on which a requester hears each speaker, and names or merges them."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import paged, showing_refusal
from crowdscribe.apps.corpus import speakers as rules
from crowdscribe.apps.corpus.models import Recording, Speaker
from crowdscribe.errors import InputError

_PAGE_SIZE = 24


@project_view(REQUESTERS)
def speakers(request: ProjectRequest) -> HttpResponse:
    project, name = request.project, request.GET.get("recording")
    recording = get_object_or_404(project.recordings, name=name) if name else None
    page = paged(request, rules.speakers_heard(project, recording), _PAGE_SIZE)
    context = {
        "page": page,
        "recording": recording,
        "recordings": project.recordings.exclude(seconds=None).order_by("name"),
        "cards": [_card(speaker, recording) for speaker in page],
        "everyone": list(rules.speakers_heard(project)),
    }
    return render(request, "corpus/speakers.html", context)


def _card(speaker: Speaker, recording: Recording | None) -> dict[str, Any]:
    clips = speaker.clips.filter(replaced=False)
    heard_in = clips.exclude(recording=None).values_list("recording__name", flat=True)
    return {
        "speaker": speaker,
        "unnamed": rules.is_unnamed(speaker),
        "samples": rules.samples_of(speaker, recording),
        "heard_in": heard_in.order_by("recording__name").distinct()[:3],
        "timeline": _timeline(speaker, recording) if recording else "",
    }


def _timeline(speaker: Speaker, recording: Recording) -> str:
    """An SVG path over a strip 1000 long."""
    scale = 1000 / (recording.seconds or 1)
    turns = speaker.clips.filter(recording=recording, replaced=False).values_list("start", "end")
    return "".join(f"M{start * scale:.1f} 1H{end * scale:.1f}" for start, end in turns)


@project_view(REQUESTERS)
@require_POST
def change_speaker(request: ProjectRequest, pk: int) -> HttpResponse:
    speaker = get_object_or_404(request.project.speakers, pk=pk)
    was = speaker.name
    with showing_refusal(request):
        if "into" in request.POST:
            into = _chosen(request)
            rules.merge_speakers(speaker, into, request.user)
            messages.success(request, f"{was} was merged into {into}.")
        else:
            name = request.POST.get("name", "")
            rules.rename_speaker(speaker, name, request.user)
            coded = speaker.name.split() != name.split()
            why = ", since that name is hidden. A role, such as Patient, can be shown" * coded
            messages.success(request, f"{was} is now called {speaker}{why}.")
    back = reverse("speakers", args=[request.project.slug], query=request.GET)
    return redirect(back)


def _chosen(request: ProjectRequest) -> Speaker:
    pk = request.POST["into"]
    if pk.isdecimal() and len(pk) < 19 and (one := request.project.speakers.filter(pk=pk).first()):
        return one
    raise InputError("Choose the speaker who is the same person.")
