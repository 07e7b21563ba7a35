import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

gc.set_threshold(20_000)  # As the command sets it.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
# These start servers, hear speech or compile. They run first, so that the processes end together.
SLOW = [
    "browser/*",
    "stack/*",
    "commands/*",
    "captions/*",
    "test_api_against_its_schema.py",
    "test_experiments.py",
    "test_live_sockets.py",
    "test_live_recogniser.py",
    "test_renaming_and_deleting.py",
    "test_consensus.py",
    "test_erasure.py",
    "test_exports.py",
    "test_later_imports.py",
    "fusion/test_astar_*.py",
    "fusion/test_methods.py",
    "fusion/test_meaning.py",
    "speech/*",
    "speech/neural/*",
    "language/*",
]


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # Tests that share costly fixtures go to one process: a file's, and all the browser's.
        group = "browser" if item.path.parent.name == "browser" else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
        if _place(item) < len(SLOW) or {"cli", "real_data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        stores = {"db", "transactional_db"} & set(item.fixturenames)
        marks = {mark.name for mark in item.iter_markers()}
        if (stores or "django_db" in marks) and "one_database" not in marks:
            item.add_marker(pytest.mark.database)
    yield
    items.sort(key=_place)


def _place(item):
    path = item.path.relative_to(ROOT / "tests")
    return next((place for place, slow in enumerate(SLOW) if path.match(slow)), len(SLOW))


def _skip_unless_in_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora that docs/development.md describes."""
    folder = Path(os.environ.get("CROWDSCRIBE_CORPORA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        _skip_unless_in_ci(f"no real corpora in {folder}")
    return folder


@pytest.fixture(scope="session")
def program():
    """program("sox") is that program's path."""
    return lambda name: shutil.which(name) or _skip_unless_in_ci(f"{name} is not installed")


@pytest.fixture(scope="session")
def cli():
    """cli("fuse", path) runs the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "crowdscribe", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run
