"""The secret in a link: plain in Python, and of no use as the database holds it.

The column holds a digest to find the row by, then a copy sealed with the site's secret key for
pages to show. So a link outlives a change of that key. Its copy does not, and pages then show a
stand-in, which is the digest signed with the new key and opens the same row.
"""

import secrets
from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Cast
from django.utils.crypto import constant_time_compare, salted_hmac

from crowdscribe.apps.accounts.sealing import digest, seal, unseal


def new_token() -> str:
    return secrets.token_urlsafe(24)


def link_digest(token: str) -> str:
    """The same for a link's secret and for its stand-in."""
    signed = token[:32]
    is_stand_in = token.isascii() and constant_time_compare(token, _stand_in(signed))
    return signed if is_stand_in else digest(token)


def _stand_in(token_digest: str) -> str:
    return token_digest + salted_hmac("link", token_digest, algorithm="sha256").hexdigest()[:32]


def _stored(token: str) -> str:
    return f"{link_digest(token)}.{seal(token, settings.SECRET_KEY)}"


class SecretField(models.CharField):  # type: ignore[type-arg]
    """Read, assign and `filter(token=...)` it as plain text."""

    def __init__(self, **options: Any) -> None:
        fixed = {"max_length": 200, "unique": True, "editable": False, "default": new_token}
        super().__init__(**options | fixed)

    def deconstruct(self) -> Any:
        name, path, *_ = super().deconstruct()
        return name, path, [], {}

    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        if value is None:
            return None
        token_digest, _dot, sealed = value.partition(".")
        return unseal(sealed, settings.SECRET_KEY) or _stand_in(token_digest)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        # Only the stored form has a dot. A restore brings that.
        return _stored(value) if isinstance(value, str) and "." not in value else value


@SecretField.register_lookup
class _HasDigest(models.Lookup):  # type: ignore[type-arg]
    """`token__digest=link_digest(token)`, for a compiled query. Both forms use the index."""

    lookup_name = "digest"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, _ = self.process_lhs(compiler, connection)
        value, parameters = self.process_rhs(compiler, connection)
        if connection.vendor == "sqlite":
            return f"{column} BETWEEN {value} AND {value} || '~'", [*parameters] * 2
        return f"{column} LIKE {value} || '.%%'", parameters


@SecretField.register_lookup
class _IsSecret(_HasDigest):
    lookup_name = "exact"

    def get_prep_lookup(self) -> str:
        return link_digest(self.rhs)


def seal_existing(app: str, model: str, field: str) -> migrations.RunPython:
    """A migration's step after the `AlterField` that makes a plain column a `SecretField`."""

    def seal_rows(apps: Any, _editor: Any) -> None:
        rows = apps.get_model(app, model)._base_manager
        for pk, token in list(rows.values_list("pk", as_stored(field))):
            rows.filter(pk=pk).update(**{field: token})

    return migrations.RunPython(seal_rows)


def as_stored(field: str) -> models.Func:
    return Cast(field, models.TextField())
