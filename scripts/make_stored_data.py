"""Keeps a small data folder of this version in tests/stored, for every later version to open.

Run it once for each release: python -m scripts.make_stored_data
"""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from testkit.deployment import ROOT, Site


def fill() -> None:
    from django.apps import apps
    from django.db import connection

    from crowdscribe.apps.accounts.membership import create_project
    from crowdscribe.apps.accounts.models import Project, User
    from testkit.furnished_project import furnish

    furnish(create_project(Project(name="Talks"), User.objects.create_user("owner")))
    ours = [model for model in apps.get_models() if model.__module__.startswith("crowdscribe")]
    if empty := [model._meta.label for model in ours if not model.objects.exists()]:
        raise SystemExit(f"testkit/furnished_project.py makes no row of {', '.join(empty)}")
    connection.close()  # This folds SQLite's log into its file.


def main() -> None:
    target = ROOT / "tests" / "stored" / version("crowdscribe")
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(scratch)
        site.call("scripts.make_stored_data:fill")
        kept = Path(scratch) / "kept"
        shutil.copytree(site.data_dir / "files", kept / "files")
        shutil.copy(site.data_dir / "database.sqlite3", kept)
        shutil.make_archive(str(target / "data"), "xztar", kept)
        contents = json.dumps(site.call("tests.stack.contents:meaning"), indent=1)
    (target / "contents.json").write_text(contents + "\n")


if __name__ == "__main__":
    main()
