"""Serves a clip to a browser's player, which seeks by asking for ranges of bytes."""

import hashlib
import re
from collections.abc import Callable

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotModified
from django.utils.http import quote_etag

from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.corpus.clip_audio import load_playback
from crowdscribe.apps.corpus.models import Clip

# A browser keeps its copy, but asks before each use: something in it may have been hidden since.
KEPT_WHILE_CURRENT = "private, no-cache"
# For an address that names its sound's version, which a page then stops giving.
KEPT_AS_VERSIONED = "private, max-age=600"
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


def sound_response(
    request: HttpRequest, sound: bytes, kept: str = KEPT_WHILE_CURRENT
) -> HttpResponse:
    headers = {
        "Content-Type": "audio/mpeg",
        "Accept-Ranges": "bytes",
        "Cache-Control": kept,
        "ETag": (version := quote_etag(hashlib.sha256(sound).hexdigest()[:32])),
    }
    if request.headers.get("If-None-Match") == version:
        return HttpResponseNotModified(headers={"ETag": version, "Cache-Control": kept})
    wanted = ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if wanted is None or request.headers.get("If-Range", version) != version:
        return HttpResponse(sound, headers=headers)
    return range_response(wanted, len(sound), lambda start, stop: sound[start:stop], headers)


def range_response(
    wanted: re.Match[str], size: int, read: Callable[[int, int], bytes], headers: dict[str, str]
) -> HttpResponse:
    """`read` may give only the range's start. A player then asks for the rest."""
    first, last, tail = wanted.groups()
    start = int(first) if first else max(size - int(tail), 0)
    stop = min(int(last) + 1, size) if last else size
    if start >= stop:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    part = read(start, stop)
    headers["Content-Range"] = f"bytes {start}-{start + len(part) - 1}/{size}"
    return HttpResponse(part, status=206, headers=headers)
