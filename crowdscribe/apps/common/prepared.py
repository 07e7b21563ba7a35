"""Querysets whose SQL is written once, for the few that every answer of a crowd runs.

Writing a small query in the ORM, and planning it in PostgreSQL, take far longer than answering it.

    OWN = PreparedObjects(Assignment.objects.filter(transcriber=Argument("person")), "clip")
    OWN(person=7)
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakSet

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.backends.utils import CursorWrapper
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.sql import Query, UpdateQuery

Row = TypeVar("Row", bound=Model)

_numbers = count()


class Argument(Expression):
    """Stands for a number or a text that is given when the query runs."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class _Statement:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._name = f"crowdscribe_{next(_numbers)}"
        self._known_to: WeakSet[object] = WeakSet()  # PostgreSQL's connections

    @cached_property
    def _written(self) -> tuple[Any, str, Sequence[Any]]:
        compiler = self._query.clone().get_compiler(DEFAULT_DB_ALIAS)
        return compiler, *compiler.as_sql()

    def _execute(self, cursor: CursorWrapper, given: Mapping[str, Any]) -> None:
        _, sql, parameters = self._written
        if connection.vendor == "postgresql":
            sql, parameters = self._planned(sql, parameters)
        values = [given[one.name] if isinstance(one, Argument) else one for one in parameters]
        cursor.execute(sql, values)

    def _planned(self, sql: str, parameters: Sequence[Any]) -> tuple[str, list[Argument]]:
        """Its constants go into the statement, or the plan could use no partial index."""
        arguments = [one for one in parameters if isinstance(one, Argument)]
        if connection.connection not in self._known_to:
            from psycopg2.extensions import AsIs  # type: ignore[import-untyped]

            places = (AsIs(f"${number}") for number in count(1))
            values = [next(places) if isinstance(one, Argument) else one for one in parameters]
            with connection.wrap_database_errors, connection.connection.cursor() as cursor:
                cursor.execute(f"PREPARE {self._name} AS {sql}", values)
            self._known_to.add(connection.connection)
        return f"EXECUTE {self._name} ({', '.join(['%s'] * len(arguments))})", arguments


class Prepared(_Statement):
    """Calling it gives the rows of a `values_list`."""

    def __init__(self, rows: "QuerySet[Any, Any]") -> None:
        super().__init__(rows.query)

    @cached_property
    def _converters(self) -> object:
        compiler = self._written[0]
        return compiler.get_converters([column for column, *_ in compiler.select])

    def __call__(self, **given: float | str) -> list[Any]:
        with connection.cursor() as cursor:
            self._execute(cursor, given)
            return list(self._written[0].apply_converters(cursor.fetchall(), self._converters))


class PreparedUpdate(_Statement):
    """Calling it updates rows of one table, and counts them. It is given the `fields` by name."""

    def __init__(self, rows: QuerySet[Any], *fields: str, **expressions: Combinable) -> None:
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values({name: Argument(name) for name in fields} | expressions)
        super().__init__(query)
        self._fields = [rows.model._meta.get_field(name) for name in fields]

    def __call__(self, **given: object) -> int:
        for field in self._fields:
            given[field.name] = field.get_db_prep_save(given[field.name], connection)
        with connection.cursor() as cursor:
            self._execute(cursor, given)
            return int(cursor.rowcount)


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
