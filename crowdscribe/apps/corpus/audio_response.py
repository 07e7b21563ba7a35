"""Serves a clip to a browser's player, which seeks by asking for ranges of bytes."""

import hashlib
import re

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotModified
from django.utils.http import quote_etag

from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.corpus.clip_audio import load_playback
from crowdscribe.apps.corpus.models import Clip

# A browser keeps its copy, but asks before each use: something in it may have been hidden since.
KEPT_WHILE_CURRENT = "private, no-cache"
ONE_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")


def check_audible(request: HttpRequest, clip: Clip) -> None:
    is_requester = getattr(request, "role", None) == Role.REQUESTER
    if not clip.audio or (clip.awaits_hiding and not is_requester):
        raise Http404


def audio_response(request: HttpRequest, clip: Clip) -> HttpResponse:
    check_audible(request, clip)
    return sound_response(request, load_playback(str(clip.audio)))


def waveform_response(shape: bytes) -> HttpResponse:
    headers = {"Content-Type": "application/json", "Cache-Control": KEPT_WHILE_CURRENT}
    return HttpResponse(shape, headers=headers)


def sound_response(request: HttpRequest, sound: bytes) -> HttpResponse:
    size = len(sound)
    headers = {
        "Content-Type": "audio/mpeg",
        "Accept-Ranges": "bytes",
        "Cache-Control": KEPT_WHILE_CURRENT,
        "ETag": (version := quote_etag(hashlib.sha256(sound).hexdigest()[:32])),
    }
    if request.headers.get("If-None-Match") == version:
        return HttpResponseNotModified(
            headers={"ETag": version, "Cache-Control": KEPT_WHILE_CURRENT}
        )
    wanted = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if wanted is None or request.headers.get("If-Range", version) != version:
        return HttpResponse(sound, headers=headers)
    first, last, tail = wanted.groups()
    start = int(first) if first else max(size - int(tail), 0)
    stop = min(int(last) + 1, size) if last else size
    if start >= stop:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return HttpResponse(sound[start:stop], status=206, headers=headers)
