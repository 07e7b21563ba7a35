"""Querysets whose SQL is written once, for the few that every answer of a crowd runs.

The ORM takes ten times as long to write a small query as the database takes to answer it.

    OWN = PreparedObjects(Assignment.objects.filter(transcriber=Argument("person")), "clip")
    OWN(person=7)
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Field, Model, QuerySet

Row = TypeVar("Row", bound=Model)


class Argument(Expression):
    """Stands for a number or a text that is given when the query runs."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class Prepared:
    """Calling it gives the rows of a `values_list`."""

    def __init__(self, rows: "QuerySet[Any, Any]") -> None:
        self._query = rows.query

    @cached_property
    def _written(self) -> tuple[str, Sequence[Any], Any]:
        compiler = self._query.clone().get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return sql, parameters, lambda rows: compiler.apply_converters(rows, converters)

    def __call__(self, **given: float | str) -> list[Any]:
        sql, parameters, converted = self._written
        values = [given[one.name] if isinstance(one, Argument) else one for one in parameters]
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            return list(converted(cursor.fetchall()))


class _Table(NamedTuple):
    path: str  # from the queryset's own model, whose path is empty
    model: type[Model]
    columns: list[str]


class PreparedObjects(Generic[Row]):
    """Calling it gives a queryset's objects. `related` is as for `select_related`."""

    def __init__(self, objects: QuerySet[Row], *related: str) -> None:
        models: dict[str, Any] = {"": objects.model}
        for names in (path.split("__") for path in related):
            for depth, name in enumerate(names):
                field = models["__".join(names[:depth])]._meta.get_field(name)
                models["__".join(names[: depth + 1])] = field.related_model
        self._tables = [
            _Table(path, model, [field.attname for field in model._meta.concrete_fields])
            for path, model in models.items()
        ]
        every = (f"{one.path}__{name}" for one in self._tables for name in one.columns)
        self._rows = Prepared(objects.values_list(*(name.removeprefix("__") for name in every)))

    def __call__(self, **given: float | str) -> list[Row]:
        return [self._object(row) for row in self._rows(**given)]

    def _object(self, row: Sequence[object]) -> Any:
        made = {}
        for path, model, columns in self._tables:
            values, row = row[: len(columns)], row[len(columns) :]
            if (one := model.from_db(DEFAULT_DB_ALIAS, columns, values)).pk is not None:
                made[path] = one
                if path:
                    parent, _, name = path.rpartition("__")
                    setattr(made[parent], name, one)
        return made[""]
