"""Queries whose SQL is written once, for the pages that every answer passes through.

Django takes longer to write a small query than the database takes to answer it.
"""

from collections.abc import Callable
from copy import copy
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, CharField, Expression, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

FIELDS: dict[type, Any] = {int: BigIntegerField(), str: CharField()}


class _Blank(Expression):
    """Stands for an argument, and marks its place among the SQL's parameters."""

    def __init__(self, place: int, kind: type) -> None:
        super().__init__(FIELDS[kind])
        self.place = place

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def compiled(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Gives `list(build(...))`. The arguments are ids, names or None, and only go into filters."""
    with_blanks: Callable[..., QuerySet[Any, Row]] = build

    @cache
    def write(kinds: tuple[type, ...]) -> tuple[QuerySet[Any, Row], Any, str, tuple[Any, ...]]:
        blanks = (_Blank(n, kind) if kind in FIELDS else None for n, kind in enumerate(kinds))
        rows = with_blanks(*blanks)
        compiler = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        return rows, compiler, *compiler.as_sql()

    @wraps(build)
    def fetch(*given: Arguments.args, **named: Arguments.kwargs) -> list[Row]:
        if named or not all(map(_fits_a_blank, given)):
            return list(build(*given, **named))
        rows, compiler, sql, blanks = write(tuple(map(type, given)))
        values = [given[each.place] if isinstance(each, _Blank) else each for each in blanks]
        rows, compiler = rows.all(), copy(compiler)  # Threads share the originals.
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (sql, values)
        rows.query.get_compiler = lambda *_, **__: compiler  # type: ignore[method-assign]
        return list(rows)

    return fetch


def _fits_a_blank(value: object) -> bool:
    if type(value) is int:
        return abs(value) < 2**63  # An address may hold any number, but SQLite may not.
    return value is None or type(value) is str
