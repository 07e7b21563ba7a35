"""CPU time and memory of whole processes: ours beside SCTK's, and on ten times the clips."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from crowdscribe.formats.tables.writer import tsv_lines
from crowdscribe.fusion.settings import METHODS
from testkit.crowd_data import CrowdSet
from testkit.fusion_peers import SCTK_BY_FREQUENCY, plain_votes, sctk_command, write_ctms

_RUNS = 3
# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float  # of CPU, user and system
    megabytes: float


def cost_of(command: Sequence[str], runs: int = 1) -> Cost:
    costs = []
    for _ in range(runs):
        measured = subprocess.run([sys.executable, "-c", _METER, *command], capture_output=True)
        measured.check_returncode()
        costs.append(Cost(*map(float, measured.stdout.split())))
    return Cost(*map(median, zip(*costs, strict=True)))


def speed_rows(crowd: CrowdSet) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ctms = write_ctms(folder, list(plain_votes(crowd.answers).values()))
        sctk = cost_of(sctk_command(ctms, folder / "fused.ctm", SCTK_BY_FREQUENCY))
        tenfold = _tenfold(crowd, folder / "tenfold.tsv")
        rows = [
            ["Method", "CPU seconds", "Times faster", "MB", "Ten times the clips: time", "MB"],
            ["SCTK `rover`", f"{sctk.seconds:.1f}", "1", f"{sctk.megabytes:.0f}", "", ""],
        ]
        for method in METHODS:
            command = [sys.executable, "-m", "crowdscribe", "fuse", "--method", method]
            once = cost_of([*command, str(crowd.table)], _RUNS)
            row = [f"`{method}`", f"{once.seconds:.2f}", f"{sctk.seconds / once.seconds:.1f}"]
            scaled = ["", ""]
            if method in ("best", "rover"):
                large = cost_of([*command, str(tenfold)])
                scaled = [f"{large.seconds / once.seconds:.1f}×", f"{large.megabytes:.0f}"]
            rows.append([*row, f"{once.megabytes:.0f}", *scaled])
    return rows


def _tenfold(crowd: CrowdSet, path: Path) -> Path:
    """Ten copies, each with clips and workers of its own."""
    rows = (
        (f"{copy}-{one.clip}", f"{copy}-{one.worker}", one.text)
        for copy in range(10)
        for one in crowd.answers
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(tsv_lines(["clip", "worker", "text"], rows))
    return path
