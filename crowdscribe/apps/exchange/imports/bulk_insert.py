"""Inserts rows without making a model of each.

An import is one transaction, and on SQLite nobody can submit an answer while it lasts. Most of
`bulk_create`'s time would go on models that are thrown away.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from django.db import connection, transaction
from django.db.models import Model

ROWS_THAT_CHANGE_PLANS = 2000
_ROWS_PER_QUERY = 500
_SQLITE_CACHE_KB = 64_000  # Its own 2 MB cannot hold the ends of each transcriber's indexes.


def insert_rows(template: Model, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row has plain values for these fields, and takes its other fields from `template`."""
    table = template._meta
    fields = {field.name: field for field in table.concrete_fields if not field.primary_key}
    own = [fields.pop(name) for name in names]
    shared = [
        field.get_db_prep_save(field.pre_save(template, add=True), connection)
        for field in fields.values()
    ]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in [*own, *fields.values()])
    one_row = f"({', '.join(['%s'] * (len(own) + len(shared)))})"
    insert = f"INSERT INTO {quote(table.db_table)} ({columns}) VALUES "
    whole = ((*row, *shared) for row in rows)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # For a statement of many rows, SQLite first copies every page that it will change.
            cursor.execute(f"PRAGMA cache_size = -{_SQLITE_CACHE_KB}")
            cursor.executemany(insert + one_row, whole)  # type: ignore[arg-type]
            return
        inserted = 0
        while group := list(islice(whole, _ROWS_PER_QUERY)):
            cursor.execute(insert + ", ".join([one_row] * len(group)), list(chain(*group)))
            inserted += len(group)
    if inserted >= ROWS_THAT_CHANGE_PLANS:
        transaction.on_commit(lambda: _analyse(table.db_table), robust=True)


def _analyse(table: str) -> None:
    """PostgreSQL would within a minute. But fusion starts at once, planned for a small table."""
    with connection.cursor() as cursor:
        cursor.execute(f"ANALYZE {connection.ops.quote_name(table)}")
