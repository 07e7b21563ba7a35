"""Where the machine's time goes. It needs Linux."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

PARTS = {
    "--queue=model": "drafting",
    "worker --follow": "fusion",
    "serve": "web",
    "benchmarks.load": "the crowd",
}
OTHERS = "other programs"


def cpu_by_part() -> Counter[str]:
    """Seconds so far, of this process and those below it, and of all else."""
    parents, spent = {}, {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            status = (folder / "stat").read_text().rpartition(")")[2].split()
            command = (folder / "cmdline").read_text().replace("\0", " ")
            part = next((name for sign, name in PARTS.items() if sign in command), "database")
            parents[int(folder.name)] = int(status[1])
            part = "database" if "redis" in command or "postgres:" in command else part
            spent[int(folder.name)] = part, int(status[11]) + int(status[12])
    ticks: Counter[str] = Counter()
    for pid, (part, own) in spent.items():
        while pid and pid != os.getpid():
            pid = parents.get(pid, 0)
        ticks[part if pid else OTHERS] += own
    user, niced, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    ticks[OTHERS] = user + niced + system - (ticks.total() - ticks[OTHERS])
    return Counter({part: count / os.sysconf("SC_CLK_TCK") for part, count in ticks.items()})
