"""Signing in, and getting back in without the password."""

import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordResetForm, UsernameField
from django.contrib.auth.signals import user_logged_in
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.accounts.throttle import Rate, Throttled, address_of
from crowdscribe.apps.common.pages import bound, site_address

logger = logging.getLogger(__name__)

# Marks a browser that has signed in to an account before. No stranger can use up its tries.
BROWSER_COOKIE = "known-browser"
BROWSER_KNOWN_FOR = timedelta(days=365)

FAILURES_OF_BROWSER = Rate("sign-in from a known browser", 10, 15 * 60)
FAILURES_OF_PAIR = Rate("sign-in to an account from an address", 10, 15 * 60)
FAILURES_OF_ADDRESS = Rate("sign-in from an address", 100, 15 * 60)
FAILURES_OF_ACCOUNT = Rate("sign-in to an account", 100, 15 * 60)
# Once strangers have used up an account's tries, its owner's new device still has this one.
SPARE_TRY = Rate("sign-in to a besieged account from a network", 1, 15 * 60)
RESETS_FROM_ADDRESS = Rate("password reset from an address", 20, 3600)
RESETS_TO_MAILBOX = Rate("password reset to a mailbox", 3, 3600)


class SignIn(auth.LoginView):
    template_name = "accounts/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # The form's own spelling of the name: look-alike letters must not give further tries.
        name = UsernameField(max_length=150).to_python(request.POST.get("username"))
        # Counted first and taken back on success, or guesses sent together would all be tried.
        spent = _spend_a_try(request, str(name))
        response = super().post(request, *args, **kwargs)
        if response.status_code == 302:
            for rate, who in spent.items():
                rate.refund(who)
        elif SPARE_TRY in spent:
            raise Throttled(SPARE_TRY.seconds)
        return response


def _spend_a_try(request: HttpRequest, name: str) -> dict[Rate, object]:
    browser = request.get_signed_cookie(BROWSER_COOKIE, None, _salt(name), BROWSER_KNOWN_FOR)
    if browser:
        with suppress(Throttled):
            FAILURES_OF_BROWSER.spend(browser)
            return {FAILURES_OF_BROWSER: browser}
    address = address_of(request)
    FAILURES_OF_ADDRESS.spend(address)
    FAILURES_OF_PAIR.spend((name, address))
    spent: dict[Rate, object] = {FAILURES_OF_ADDRESS: address, FAILURES_OF_PAIR: (name, address)}
    try:
        FAILURES_OF_ACCOUNT.spend(name)
    except Throttled:
        network = address_of(request, ipv6_prefix=48)
        SPARE_TRY.spend((name, network))
        return spent | {SPARE_TRY: (name, network)}
    return spent | {FAILURES_OF_ACCOUNT: name}


def _salt(name: str) -> str:
    return f"known browser of {name}"


@receiver(user_logged_in)
def _note_sign_in(request: HttpRequest, user: User, **_: Any) -> None:
    request.signed_in_as = user.username  # type: ignore[attr-defined]


def mark_known_browsers(get_response: Callable[[HttpRequest], HttpResponse]) -> Any:
    """Middleware, since an invitation and a password link sign people in too."""

    def mark(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if name := getattr(request, "signed_in_as", None):
            response.set_signed_cookie(
                BROWSER_COOKIE,
                secrets.token_hex(16),
                _salt(name),
                max_age=BROWSER_KNOWN_FOR,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    return mark


def reset_link(user: User) -> str:
    """A path that sets this user's password once."""
    encoded = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset-password", args=[encoded, default_token_generator.make_token(user)])


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = PasswordResetForm(bound(request))
    sent = settings.SENDS_MAIL and form.is_valid()
    if sent:
        mailbox = form.cleaned_data["email"]
        RESETS_FROM_ADDRESS.spend(address_of(request))
        RESETS_TO_MAILBOX.spend(mailbox.lower())
        for user in User.objects.filter(email__iexact=mailbox, is_active=True):
            _mail_link(user, site_address(request) + reset_link(user))
    context = {"form": form, "sends_mail": settings.SENDS_MAIL, "sent": sent}
    return render(request, "accounts/forgot_password.html", context)


def _mail_link(user: User, link: str) -> None:
    text = render_to_string("accounts/reset_mail.txt", {"name": user.username, "link": link})
    try:
        send_mail("Set a new crowdscribe password", text, None, [user.email])
    except OSError as error:  # An error page would tell that the address has an account.
        logger.error("The mail server did not take a password link: %s", error)
