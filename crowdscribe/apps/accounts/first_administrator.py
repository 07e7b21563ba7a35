"""The one-time link that makes an installation's first administrator."""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from crowdscribe.apps.accounts.models import User


def _token() -> str:
    return salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:32]


def is_needed() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def link() -> str:
    return reverse("first-administrator", args=[_token()])


def accepts(token: str) -> bool:
    return constant_time_compare(token, _token()) and is_needed()
