"""What is where in a backup, and which tables a version of the site has."""

from collections.abc import Iterable

from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model

FORMAT = 1
MANIFEST = "manifest.json"
SECRET_KEY = "secret-key"
FILES = "files/"


def rows_name(table: type[Model]) -> str:
    """Its first line names the columns, and each further line is a row in JSON."""
    return f"tables/{table._meta.db_table}.jsonl"


def columns_of(table: type[Model]) -> dict[str, "Field[object, object]"]:
    return {field.attname: field for field in table._meta.concrete_fields}


def tables_at(loader: MigrationLoader, migrations: Iterable[tuple[str, str]]) -> list[type[Model]]:
    """The tables as these migrations left them, so that any later version can read a backup."""
    nodes = [node for node in migrations if node in loader.graph.nodes]
    apps = loader.graph.make_state(nodes, real_apps=loader.unmigrated_apps).apps
    return list(apps.get_models(include_auto_created=True)) if nodes else []
