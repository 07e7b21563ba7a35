"""Putting a backup into a site that has nothing in it yet."""

import json
import os
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import DateField, Model

from crowdscribe.errors import InputError
from crowdscribe.platform.backups import layout
from crowdscribe.platform.startup import changing_tables, migrate, refuse_newer

ROWS_PER_INSERT = 1000
# A site that was started but never used has rows in these alone.
BOOKKEEPING = {"django_content_type", "auth_permission", "django_session", "accounts_allowance"}
BOOKKEEPING |= {"accounts_submission"}


def restore(path: Path) -> dict[str, Any]:
    """Returns the backup's manifest. After a failure the site is still empty."""
    try:
        with ZipFile(path) as archive, changing_tables():
            manifest = _manifest(archive, path)
            migrations = [(app, name) for app, name in manifest["migrations"]]
            loader = MigrationLoader(connection)
            refuse_newer(loader, migrations, str(path))
            _drop_unused(layout.tables_at(loader, loader.applied_migrations))
            for name in manifest["files"]:
                with archive.open(layout.FILES + name) as file:
                    default_storage.save(name, File(file))
            if layout.SECRET_KEY in archive.namelist():
                _adopt_key(archive.read(layout.SECRET_KEY).decode())
            _load_tables(archive, migrations)
            migrate()  # From the backup's version to this one.
    except (BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: it is damaged, or not a backup: {error}") from None
    return manifest


def _manifest(archive: ZipFile, path: Path) -> dict[str, Any]:
    if layout.MANIFEST not in archive.namelist():
        raise InputError(f"{path}: `crowdscribe backup` did not make this file")
    manifest: dict[str, Any] = json.loads(archive.read(layout.MANIFEST))
    if manifest.get("format") != layout.FORMAT:
        raise InputError(f"{path}: this version of crowdscribe does not read its format")
    return manifest


def _adopt_key(key: str) -> None:
    path = settings.DATA_DIR / layout.SECRET_KEY
    path.touch(0o600)
    path.write_text(key)
    if not os.environ.get("CROWDSCRIBE_SECRET_KEY"):
        settings.SECRET_KEY = key  # An older backup's links are about to be sealed with it.


def _drop_unused(tables: list[type[Model]]) -> None:
    if any(t._base_manager.exists() for t in tables if t._meta.db_table not in BOOKKEEPING):
        raise InputError(
            "this site already has data, which a restore would lose: "
            "restore into a new data folder or an empty database"
        )
    names = [table._meta.db_table for table in tables] + ["django_migrations"]
    with connection.schema_editor() as editor:
        for name in names if tables else []:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})


def _load_tables(archive: ZipFile, migrations: list[tuple[str, str]]) -> None:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    nodes = [node for node in migrations if node in graph.nodes]
    earlier = {parent.key for node in nodes for parent in graph.node_map[node].parents}
    executor.migrate([node for node in nodes if node not in earlier])
    tables = layout.tables_at(executor.loader, nodes)
    # References are checked at the commit, so the tables may come in any order.
    with transaction.atomic(), connection.cursor() as cursor:
        for table in tables:
            rows = _rows(archive, table)
            while group := list(islice(rows, ROWS_PER_INSERT)):
                table._base_manager.bulk_create(group)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _rows(archive: ZipFile, table: type[Model]) -> Iterator[Model]:
    columns = layout.columns_of(table)
    for field in columns.values():
        if isinstance(field, DateField):  # On this copy of the model only: keep the stored times.
            field.auto_now = field.auto_now_add = False
    with archive.open(layout.rows_name(table)) as file:
        names = json.loads(file.readline())
        for line in file:
            cells = zip(names, json.loads(line), strict=True)
            yield table(**{name: columns[name].to_python(value) for name, value in cells})
