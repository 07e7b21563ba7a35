"""Keeps secrets from whoever reads the database, with keys that are not in it."""

import hashlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from django.db import models


def digest(secret: str) -> str:
    """To find a row by. A random secret cannot be guessed, so the hash need not be slow."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]


def seal(text: str, key: str) -> str:
    return urlsafe_b64encode(_cipher(key).encrypt(text.encode(), None)).decode()


def unseal(sealed: str, key: str) -> str | None:
    """None if it was sealed with another key."""
    try:
        return _cipher(key).decrypt(urlsafe_b64decode(sealed), None).decode()
    except (InvalidTag, ValueError):
        return None


def _cipher(key: str) -> AESSIV:
    return AESSIV(hashlib.sha512(f"crowdscribe seal\n{key}".encode(errors="replace")).digest())


class CredentialField(models.TextField):  # type: ignore[type-arg]
    """A sealed key to another service. A backup may hold the site's key, so it leaves this out."""
