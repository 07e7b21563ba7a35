"""`crowdscribe backup` and `crowdscribe restore`."""

from pathlib import Path
from typing import Any

import click


def _contents(manifest: dict[str, Any]) -> str:
    rows, files = sum(manifest["rows"].values()), len(manifest["files"])
    return f"{rows:,} rows and {files:,} {'file' if files == 1 else 'files'}"


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup_command(file: Path) -> None:
    """Write the database and every stored file to one ZIP file. The site may be running."""
    import django

    from crowdscribe.platform.startup import tidy_up_when_stopped

    django.setup()  # It does not migrate, so that it can be the first step of an upgrade.
    tidy_up_when_stopped()
    from crowdscribe.platform.backups.saving import save

    click.echo(f"{file}: {_contents(save(file))}", err=True)


@click.command("restore")
@click.argument("file", type=click.Path(dir_okay=False, exists=True, path_type=Path))
def restore_command(file: Path) -> None:
    """Fill an empty, stopped site from a backup. Its database and storage may be of any kind."""
    from crowdscribe.platform.startup import connect

    connect()
    from crowdscribe.platform.backups.restoring import restore

    manifest = restore(file)
    click.echo(f"Restored {_contents(manifest)}, as of {manifest['made_at'][:19]} UTC", err=True)
