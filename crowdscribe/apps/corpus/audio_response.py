"""Serves a clip to a browser's player, which seeks by asking for ranges of bytes."""

import re

from django.http import Http404, HttpRequest, HttpResponse

from crowdscribe.apps.corpus.clip_audio import load_playback
from crowdscribe.apps.corpus.models import Clip

KEPT_AN_HOUR = "private, max-age=3600"
ONE_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")


def audio_response(request: HttpRequest, clip: Clip) -> HttpResponse:
    if not clip.audio:
        raise Http404
    return sound_response(request, load_playback(str(clip.audio)))


def waveform_response(shape: bytes) -> HttpResponse:
    headers = {"Content-Type": "application/json", "Cache-Control": KEPT_AN_HOUR}
    return HttpResponse(shape, headers=headers)


def sound_response(request: HttpRequest, sound: bytes) -> HttpResponse:
    size = len(sound)
    headers = {
        "Content-Type": "audio/mpeg",
        "Accept-Ranges": "bytes",
        "Cache-Control": KEPT_AN_HOUR,
    }
    wanted = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if wanted is None:
        return HttpResponse(sound, headers=headers)
    first, last, tail = wanted.groups()
    start = int(first) if first else max(size - int(tail), 0)
    stop = min(int(last) + 1, size) if last else size
    if start >= stop:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return HttpResponse(sound[start:stop], status=206, headers=headers)
