"""The same work in crowdscribe and in Turkle, on the same database server, in one run."""

import json
import subprocess
import tempfile
from pathlib import Path

from testkit.deployment import ROOT, Site
from testkit.services import PostgreSQL


def compare(site: Site, server: PostgreSQL | None, python: Path) -> None:
    table = site.folder / "answers.tsv"
    ours = {
        "export": site.call("benchmarks.load.inside:measured", "exporting", str(table))["seconds"]
    }
    ours |= site.call("benchmarks.load.inside:cycles")
    with tempfile.TemporaryDirectory() as scratch:
        database = server.for_new_site()["DATABASE_URL"] if server else f"{scratch}/turkle.sqlite3"
        command = [python, "-m", "benchmarks.load.turkle_site", database, table]
        theirs = json.loads(subprocess.check_output(command, cwd=ROOT))
    for name, scale, unit in (("cycle", 1000, "ms"), ("export", 1, "s")):
        print(
            f"{name}: {scale * ours[name]:.1f} {unit}, Turkle {scale * theirs[name]:.1f} {unit}, "
            f"{theirs[name] / ours[name]:.1f} times faster"
        )
    print(f"queries in a cycle: {ours['queries']}, Turkle {theirs['queries']}")
