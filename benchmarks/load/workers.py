"""One experiment with cold caches on real Celery workers: two against one, and ten times the audio.

Each run takes a process and a data folder of its own. It needs Linux, and an idle machine.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.speech.data import read_clips
from crowdscribe.apps.experiments.plan import Plan, System
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.tables.writer import tsv_lines

COMMAND = [sys.executable, "-m", "crowdscribe"]


def import_clips(corpus: Path, every: int, folder: Path) -> float:
    """Returns their minutes."""
    clips = {clip.name: clip.seconds for clip in read_clips(corpus)[::every]}
    answers = (a for a in read_answers(corpus / "crowd-3.tsv") if a.clip in clips)
    lines = tsv_lines(("clip", "worker", "text"), ((a.clip, a.worker, a.text) for a in answers))
    (table := folder / "answers.tsv").write_text("".join(lines), encoding="utf-8")
    arguments = ["import", "speech", str(table), "--audio", str(corpus / "audio")]
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
    return sum(clips.values()) / 60


def peak_megabytes(parent: int) -> int:
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    statuses = "".join(Path(f"/proc/{child}/status").read_text() for child in children)
    return max(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) // 1024


def run(corpus: Path, every: int, worker_counts: list[int], folder: Path) -> list[float]:
    """The seconds that each number of workers takes on every nth clip."""
    os.environ.update(CROWDSCRIBE_DATA_DIR=str(folder), CROWDSCRIBE_DRAFTING_MODEL="off")
    minutes = import_clips(corpus, every, folder)
    from crowdscribe.platform.startup import open_site

    open_site()
    from crowdscribe.apps.accounts.models import Project
    from crowdscribe.apps.experiments import lifecycle

    project, plan, times = Project.objects.get(), Plan([System("best", "best")]), []
    for count in worker_counts:
        project.cached_results.all().delete()
        for stale in [*folder.rglob("*.npy"), *folder.glob("worker.alive")]:
            stale.unlink()
        with subprocess.Popen([*COMMAND, "worker", "--concurrency", str(count)]) as worker:
            try:
                while not (folder / "worker.alive").exists() and worker.poll() is None:
                    time.sleep(0.1)
                began = time.monotonic()
                experiment = lifecycle.start(project, "Timed", plan, None)
                while experiment.job and experiment.job.unfinished and worker.poll() is None:
                    time.sleep(0.2)
                    experiment.job.refresh_from_db()
                times.append(time.monotonic() - began)
                peak = peak_megabytes(worker.pid)
            finally:
                worker.terminate()
        wers = [row["wer"] for row in lifecycle.table(experiment)]
        print(f"{minutes:.1f} minutes, {count} workers: {times[-1]:.1f} s, {peak} MB, WER {wers}")
    return times


def run_apart(corpus: Path, every: int, worker_counts: list[int]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as process:
        return process.submit(run, corpus, every, worker_counts, Path(folder)).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--every", type=int, default=6, help="The large run takes every nth clip.")
    given = parser.parse_args()
    librispeech = given.corpora / "librispeech"
    (small,) = run_apart(librispeech, 10 * given.every, [1])
    one, two = run_apart(librispeech, given.every, [1, 2])
    print(f"Two workers: {one / two:.2f} times faster")
    print(f"Ten times the clips: {one / small:.1f} times as long")
