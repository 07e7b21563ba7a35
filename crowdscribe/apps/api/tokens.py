"""Making and checking API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.api.models import Token
from crowdscribe.errors import InputError

MAX_TOKENS = 20
_USE_NOTED_EVERY = timedelta(minutes=1)


def make_token(user: User, name: str) -> str:
    """Returns the secret, which cannot be found again."""
    if user.tokens.count() >= MAX_TOKENS:
        raise InputError(f"You may have {MAX_TOKENS} tokens. Revoke one first.")
    secret = f"crowdscribe_{secrets.token_urlsafe(32)}"
    user.tokens.create(name=name, digest=_digest(secret), ending=secret[-4:])
    return secret


def token_of(secret: str) -> Token | None:
    usable = Token.objects.filter(digest=_digest(secret), user__is_active=True)
    token, now = usable.select_related("user").first(), timezone.now()
    if token and (token.used_at is None or now - token.used_at > _USE_NOTED_EVERY):
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would only slow each request.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
