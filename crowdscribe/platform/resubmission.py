"""A form that is sent twice is acted on once, and both requests get the same reply.

Django masks the CSRF token anew for every page that it renders, so the token names the page.
The same form from the same page, with no other between, is a second click. Only a redirect or a
`receipt` says that something was done, so a form that was refused can be sent again.
"""

import json
import logging
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import Error, IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone

from crowdscribe.apps.accounts.models import Submission
from crowdscribe.apps.accounts.sealing import digest, seal, unseal
from crowdscribe.platform.middleware import Handler, unavailable

logger = logging.getLogger(__name__)

REMEMBERED_FOR = timedelta(minutes=2)
SECONDS_BETWEEN_LOOKS = 0.1
# Every answer passes through these, and they count once by rules of their own.
SAFE_TO_REPEAT = {"work", "answer", "save-draft", "prepare-next"}


class SentForm:
    def __init__(self, request: HttpRequest, page: str) -> None:
        cookies = [settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME]
        files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
        sender = [request.COOKIES.get(name) for name in cookies]
        self._key = repr([sender, request.get_full_path(), list(request.POST.lists()), files])
        self._names = {"page": digest(page), "form": digest(self._key)}
        self._row = Submission.objects.filter(**self._names)

    def earlier_reply(self) -> HttpResponse | None:
        """None if this request is the one to act. Otherwise it waits for the one that is."""
        while not self._claim():
            if sealed := self._row.values_list("reply", flat=True).first():
                return _thawed(unseal(sealed, self._key) or "")
            time.sleep(SECONDS_BETWEEN_LOOKS)
        return None

    def _claim(self) -> bool:
        now = timezone.now()
        claim = self._names | {"reply": "", "ends_at": now + REMEMBERED_FOR}
        with suppress(IntegrityError), transaction.atomic():
            return bool(Submission.objects.create(**claim))
        replaceable = Q(ends_at__lte=now) | ~Q(form=claim["form"])
        return bool(Submission.objects.filter(replaceable, page=claim["page"]).update(**claim))

    def settle(self, response: HttpResponse) -> None:
        if response.status_code in (302, 303) or getattr(response, "is_receipt", False):
            reply = seal(_frozen(response), self._key)
            self._row.update(reply=reply, ends_at=timezone.now() + REMEMBERED_FOR)
        else:
            self._row.delete()


def _frozen(response: HttpResponse) -> str:
    # With its cookies: a browser drops the first reply, which may be the one that signed it in.
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    return json.dumps([response.status_code, dict(response.headers), cookies, response.text])


def _thawed(frozen: str) -> HttpResponse:
    status, headers, cookies, text = json.loads(frozen)
    response = HttpResponse(text, status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response


class ActOnce:
    """It stands outside the middleware that sets cookies."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if form := getattr(request, "sent_form", None):
            try:
                form.settle(response)
            except Error as error:  # What was done is stored, and must not be reported as failed.
                logger.warning("A form's reply was not kept: %s", error)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        route = request.resolver_match and request.resolver_match.url_name
        if request.method != "POST" or route in SAFE_TO_REPEAT or hasattr(view, "csrf_exempt"):
            return None
        page = request.POST.get("csrfmiddlewaretoken", "")
        if len(page) != CSRF_TOKEN_LENGTH:
            return None
        form = SentForm(request, page)
        try:
            reply = form.earlier_reply()
        except Error as error:
            if response := unavailable(error):
                return response
            raise
        if reply is None:
            request.sent_form = form  # type: ignore[attr-defined]
        return reply
