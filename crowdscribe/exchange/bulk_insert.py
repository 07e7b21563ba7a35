"""Inserts rows without making a model of each.

An import is one transaction, and on SQLite nobody can submit an answer while it lasts. This is
about ten times as fast as `bulk_create`.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from django.db import connection
from django.db.models import Model

_VALUES_PER_QUERY = 10_000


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
    remaining = iter(rows)
    with connection.cursor() as cursor:
        while group := list(islice(remaining, _VALUES_PER_QUERY // (len(own) + len(shared)))):
            values = ", ".join([one_row] * len(group))
            cursor.execute(
                f"INSERT INTO {quote(table.db_table)} ({columns}) VALUES {values}",
                list(chain.from_iterable((*row, *shared) for row in group)),
            )
