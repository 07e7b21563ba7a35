"""Making a backup while the site runs."""

import json
import shutil
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model, Value
from django.utils import timezone

from crowdscribe.apps.accounts.sealing import CredentialField
from crowdscribe.apps.accounts.secret_links import SecretField, as_stored
from crowdscribe.apps.common.storage import files_under
from crowdscribe.errors import InputError
from crowdscribe.platform.backups import layout
from crowdscribe.platform.backups.draft import replacing
from crowdscribe.platform.backups.reading import readable_database
from crowdscribe.platform.startup import refuse_newer


def save(path: Path) -> dict[str, Any]:
    """Write the backup whole or not at all, and return its manifest."""
    if path.exists() and not _is_backup(path):
        raise InputError(f"{path}: is another kind of file, and only a backup is ever replaced")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, readable_database():
        loader = MigrationLoader(connection)
        migrations = sorted(loader.applied_migrations)
        if not migrations:
            raise InputError(f"there is no site to back up in {settings.DATA_DIR} or DATABASE_URL")
        refuse_newer(loader, migrations, "the site's data")
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            manifest = _fill(archive, layout.tables_at(loader, migrations))
            manifest["migrations"] = migrations
            archive.writestr(layout.MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _is_backup(path: Path) -> bool:
    with suppress(BadZipFile), ZipFile(path) as archive:
        return layout.MANIFEST in archive.namelist()
    return False


def _fill(archive: ZipFile, tables: list[type[Model]]) -> dict[str, Any]:
    # A file is stored before the row that names it, is deleted after it, and never changes.
    # So the files that are there just before and just after the snapshot are all that it names.
    _copy_new_files(archive)
    files = _copy_new_files(archive)
    with _snapshot():
        made_at = timezone.now()
        files |= _copy_new_files(archive)
        rows = {table._meta.db_table: _copy_rows(archive, table) for table in tables}
    if (settings.DATA_DIR / layout.SECRET_KEY).exists():
        archive.writestr(layout.SECRET_KEY, settings.SECRET_KEY)
    return {
        "format": layout.FORMAT,
        "version": version("crowdscribe"),
        "made_at": made_at.isoformat(),
        "rows": rows,
        "files": sorted(files),
    }


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read sees one moment, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            cursor.execute("SELECT 1")  # The first query fixes the moment.
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")
            yield
        finally:
            cursor.execute("ROLLBACK")


def _copy_new_files(archive: ZipFile) -> set[str]:
    """Returns the names of the files that the storage holds now."""
    copied = {name.removeprefix(layout.FILES) for name in archive.namelist()}
    stored = {name for name in files_under("") if "/." not in f"/{name}"}  # not drafts
    for name in sorted(stored - copied):
        with suppress(FileNotFoundError), default_storage.open(name) as source:
            # Uncompressed, as audio and models are compressed already.
            with archive.open(ZipInfo(layout.FILES + name), "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target)
            copied.add(name)
    return stored & copied


def _copy_rows(archive: ZipFile, table: type[Model]) -> int:
    columns = layout.columns_of(table)
    cells = [_cell(name, field) for name, field in columns.items()]
    count = 0
    with archive.open(layout.rows_name(table), "w", force_zip64=True) as file:
        file.write(json.dumps(list(columns)).encode() + b"\n")
        for row in table._base_manager.order_by("pk").values_list(*cells).iterator(500):
            file.write(json.dumps(row, default=_as_text).encode() + b"\n")
            count += 1
    return count


def _cell(name: str, field: object) -> Any:
    if isinstance(field, CredentialField):
        return Value("")
    return as_stored(name) if isinstance(field, SecretField) else name


def _as_text(value: object) -> str:
    """Times, amounts and bytes, as their fields read them back."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
