"""Signing in, and getting back in without the password."""

import logging
from typing import Any

from django.conf import settings
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordResetForm, UsernameField
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from crowdscribe.accounts.models import User
from crowdscribe.accounts.pages import bound, site_address
from crowdscribe.accounts.throttle import Rate, address_of

logger = logging.getLogger(__name__)

# The tightest limit is on the pair, so that one stranger cannot lock somebody out.
FAILURES_OF_PAIR = Rate("sign-in to an account from an address", 10, 15 * 60)
FAILURES_OF_ADDRESS = Rate("sign-in from an address", 100, 15 * 60)
FAILURES_OF_ACCOUNT = Rate("sign-in to an account", 100, 15 * 60)
RESETS_FROM_ADDRESS = Rate("password reset from an address", 20, 3600)
RESETS_TO_MAILBOX = Rate("password reset to a mailbox", 3, 3600)


class SignIn(auth.LoginView):
    template_name = "accounts/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        address = address_of(request)
        # The form's own spelling of the name: look-alike letters must not give further tries.
        name = UsernameField(max_length=150).to_python(request.POST.get("username"))
        limits = {
            FAILURES_OF_ADDRESS: address,
            FAILURES_OF_PAIR: (name, address),
            FAILURES_OF_ACCOUNT: name,
        }
        # Counted first and taken back on success, or guesses sent together would all be tried.
        for rate, who in limits.items():
            rate.spend(who)
        response = super().post(request, *args, **kwargs)
        if response.status_code == 302:
            for rate, who in limits.items():
                rate.refund(who)
        return response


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
