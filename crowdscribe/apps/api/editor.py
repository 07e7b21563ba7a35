"""What the editor for a whole recording does."""

from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Query, Router

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS, REQUESTERS
from crowdscribe.apps.api.shapes import Page, Paging, page
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.editor import shapes
from crowdscribe.apps.editor.lines import lines_of
from crowdscribe.apps.editor.marks import marks_of
from crowdscribe.apps.hits.counted_answers import clips_in_hand

router = Router(tags=["Editing"])

RECORDING = "/recordings/{int:recording_id}"


def _recording(request: ProjectRequest, recording_id: int) -> Recording:
    return get_object_or_404(request.project.recordings, pk=recording_id)


@router.get(f"{RECORDING}/lines", auth=READERS, response=Page[shapes.LineOut])
def list_lines(request: ProjectRequest, recording_id: int, paging: Query[Paging]) -> Any:
    """Its clips in the order of their times, each with the best text that there is."""
    clips = _recording(request, recording_id).clips.filter(replaced=False)
    found = page(request, paging, clips.order_by("start", "pk"))
    listed = clips.filter(pk__in=[clip.pk for clip in found["items"]])
    return found | {"items": lines_of(listed, clips_in_hand(request.user))}


@router.get("/clips/{int:clip_id}/marks", auth=READERS, response=shapes.MarksOut)
def get_marks(request: ProjectRequest, clip_id: int) -> Any:
    """The times of its words, and its doubts with their rivals."""
    get_object_or_404(clip := request.project.clips.filter(pk=clip_id))
    return marks_of(clip, clips_in_hand(request.user))[0]


@router.post("/texts", auth=REQUESTERS, response=list[shapes.SavedOut])
def save_texts(request: ProjectRequest, body: shapes.SaveTexts) -> Any:
    """Each is merged with what has changed since its base. On a `conflict`, it is not stored."""
    return body.run(request.project, request.user)


@router.post("/texts/find", auth=REQUESTERS, response=shapes.FoundOut)
def find_words(request: ProjectRequest, body: shapes.Find) -> Any:
    return body.run(request.project, request.user)


@router.post("/texts/replace", auth=REQUESTERS, response=list[shapes.ReplacedOut])
def replace_words(request: ProjectRequest, body: shapes.Replace) -> Any:
    """To undo it, save each `before` with its `after` as the base."""
    return body.run(request.project, request.user)


@router.post(f"{RECORDING}/split", auth=REQUESTERS, response=shapes.RecutOut)
def split_clip(request: ProjectRequest, recording_id: int, body: shapes.Split) -> Any:
    """Two new clips replace it. It keeps its HITs, answers and gold."""
    return body.run(_recording(request, recording_id), request.user)


@router.post(f"{RECORDING}/join", auth=REQUESTERS, response=shapes.RecutOut)
def join_clips(request: ProjectRequest, recording_id: int, body: shapes.Join) -> Any:
    return body.run(_recording(request, recording_id), request.user)


@router.post(f"{RECORDING}/retime", auth=REQUESTERS, response=shapes.RecutOut)
def retime_clip(request: ProjectRequest, recording_id: int, body: shapes.Retime) -> Any:
    """A neighbour that is in the way is retimed too."""
    return body.run(_recording(request, recording_id), request.user)


@router.post(f"{RECORDING}/swap", auth=REQUESTERS, response=shapes.RecutOut)
def undo_recut(request: ProjectRequest, recording_id: int, body: shapes.Swap) -> Any:
    """Give a reply's `new` as `clips`, and the ids of its `old` as `back`. That redoes it too."""
    return body.run(_recording(request, recording_id), request.user)


@router.post(f"{RECORDING}/clip-speakers", auth=REQUESTERS, response=list[shapes.LineOut])
def change_speakers(request: ProjectRequest, recording_id: int, body: shapes.ChangeSpeakers) -> Any:
    return body.run(_recording(request, recording_id), request.user)
