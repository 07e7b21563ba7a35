"""Reading a large table of answers, beside Python's csv.DictReader, which checks nothing."""

import argparse
import csv
import resource
import tempfile
import time
from itertools import cycle
from pathlib import Path

from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.tables.writer import tsv_lines
from testkit.crowd_data import read_set


def report(texts: list[str], clips: int, path: Path) -> None:
    numbered = zip(range(7 * clips), cycle(texts))
    rows = ((f"clip-{n // 7}", f"worker-{n % 1000}", text) for n, text in numbered)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(tsv_lines(["clip", "worker", "text"], rows))
    began = time.process_time()
    count = len(read_answers(path))
    ours = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    began = time.process_time()
    with path.open(encoding="utf-8", newline="") as file:
        list(csv.DictReader(file, dialect="excel-tab"))
    theirs = time.process_time() - began
    print(f"{count} answers: {ours:.2f} s, {ours / theirs:.1f} times DictReader's, peak {peak} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    answers = read_set(parser.parse_args().corpora, "dev-clean").answers
    with tempfile.TemporaryDirectory() as folder:
        for size in (16_000, 160_000):
            report([answer.text for answer in answers], size, Path(folder, "answers.tsv"))
