"""The editor's page, and what its scripts ask for."""

from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import Role, User
from crowdscribe.apps.consensus.figures import figures_of
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.audio_response import ONE_RANGE, range_response
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.editor import shapes
from crowdscribe.apps.editor.lines import in_windows, lines_of
from crowdscribe.apps.editor.marks import marks_of
from crowdscribe.apps.editor.sound import Sound
from crowdscribe.apps.editor.tasks import ask_for_sound, latest_making
from crowdscribe.apps.hits.counted_answers import clips_in_hand
from crowdscribe.apps.privacy import hiding
from crowdscribe.audio.long_playback import PEAKS_A_SECOND
from crowdscribe.errors import InputError
from crowdscribe.text.tags import PRIVATE_TAGS

MOST_MARKED = 100
SPEEDS = ["0.5", "0.75", "1", "1.25", "1.5", "2"]


class Hide(shapes.Request):
    start: shapes.Seconds
    end: shapes.Seconds
    tag: shapes.Name

    def run(self, recording: Recording, by: User) -> int:
        return hiding.hide_stretch(recording, self.start, self.end, self.tag, by).pk


class ShowAgain(shapes.Request):
    stretch_id: shapes.Id

    def run(self, recording: Recording, by: User) -> None:
        if stretch := hiding.stretches_of(recording).filter(pk=self.stretch_id).first():
            hiding.show_again(stretch, by)


OF_THE_PROJECT = {"save": shapes.SaveTexts, "find": shapes.Find, "replace": shapes.Replace}
CHANGES: dict[str, Any] = OF_THE_PROJECT | {
    "split": shapes.Split,
    "join": shapes.Join,
    "retime": shapes.Retime,
    "swap": shapes.Swap,
    "speakers": shapes.ChangeSpeakers,
    "hide": Hide,
    "show": ShowAgain,
}


def _recording(request: ProjectRequest, pk: int) -> Recording:
    return get_object_or_404(request.project.recordings, pk=pk)


@project_view(READERS)
def editor(request: ProjectRequest, pk: int) -> HttpResponse:
    recording = _recording(request, pk)
    ask_for_sound(recording)
    editable = request.role == Role.REQUESTER
    state = _state(request, recording, known=[])
    settings = {
        "recording": recording.pk,
        "user": request.user.pk,
        "editable": editable,
        "seconds": recording.seconds,
        "peaksASecond": PEAKS_A_SECOND,
    }
    context = {
        "recording": recording,
        "has_clips": bool(state["windows"]),
        "editable": editable,
        "start": {"settings": settings, "state": state},
        "speakers": request.project.speakers.all(),
        "speeds": SPEEDS,
        "tags": PRIVATE_TAGS,
    }
    return render(request, "editor/editor.html", context)


@project_view(READERS)
def lines(request: ProjectRequest, pk: int) -> HttpResponse:
    known = request.GET.get("known", "").split(",")
    return JsonResponse(_state(request, _recording(request, pk), known))


def _state(request: ProjectRequest, recording: Recording, known: list[str]) -> dict[str, Any]:
    """Of the windows that the page has already, it gets only the names."""
    clips = recording.clips.filter(replaced=False)
    windows = in_windows(lines_of(clips, clips_in_hand(request.user)))
    has_sound = Sound(recording).size() is not None
    jobs = {"drafts": recording.machine_job, "sound": not has_sound and latest_making(recording)}
    return {
        "windows": [
            {"name": name, "lines": None if name in known else [line._asdict() for line in own]}
            for name, own in windows.items()
        ],
        "figures": figures_of(Consensus.objects.filter(clip__recording=recording))._asdict(),
        "hidden": list(hiding.stretches_of(recording).values("id", "start", "end", "tag")),
        "hasSound": has_sound,
        "jobs": {
            name: {"share": job.share_done(), "error": job.stopped and (job.error or "Cancelled.")}
            for name, job in jobs.items()
            if job and (job.unfinished or job.stopped)
        },
    }


@project_view(READERS)
def marks(request: ProjectRequest, pk: int) -> HttpResponse:
    asked = request.GET.get("clips", "").split(",")[:MOST_MARKED]
    ids = [int(one) for one in asked if one.isdecimal() and len(one) < 16]
    clips = _recording(request, pk).clips.filter(pk__in=ids)
    found = map(shapes.MarksOut.model_validate, marks_of(clips, clips_in_hand(request.user)))
    return JsonResponse({"marks": to_jsonable_python(list(found))})


def _sound(request: ProjectRequest, pk: int) -> tuple[Sound, int]:
    found = Sound(_recording(request, pk), original=request.role == Role.REQUESTER)
    if (size := found.size()) is None:
        raise Http404
    return found, size


@project_view(READERS)
def sound(request: ProjectRequest, pk: int) -> HttpResponseBase:
    found, size = _sound(request, pk)
    headers = {"Content-Type": "audio/mpeg", "Accept-Ranges": "bytes"}
    if wanted := ONE_RANGE.fullmatch(request.headers.get("Range", "")):
        return range_response(wanted, size, found.read, headers)
    return StreamingHttpResponse(found.parts(size), headers=headers)


@project_view(READERS)
def peaks(request: ProjectRequest, pk: int) -> HttpResponse:
    return HttpResponse(_sound(request, pk)[0].peaks(), content_type="application/octet-stream")


@project_view(REQUESTERS)
@require_POST
def edit(request: ProjectRequest, pk: int, change: str) -> HttpResponse:
    recording = _recording(request, pk)
    if change not in CHANGES:
        raise Http404
    try:
        asked = CHANGES[change].model_validate_json(request.body)
        done = asked.run(request.project if change in OF_THE_PROJECT else recording, request.user)
    except ValidationError as error:
        return JsonResponse({"detail": f"{error.errors()[0]['msg']}."}, status=422)
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=422)
    return JsonResponse({"done": to_jsonable_python(done)})
