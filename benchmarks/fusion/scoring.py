"""What `score` costs on one very long transcript: both dev splits as one row, by the crowd.

python -m benchmarks.fusion.scoring CORPORA
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.fusion.speed import cost_of
from crowdscribe.formats.tables.writer import tsv_lines
from testkit.crowd_data import DEV_SPLITS, read_set


def main(corpora: Path) -> None:
    said, typed = [], []
    for name in DEV_SPLITS:
        crowd = read_set(corpora, name)
        for answer in crowd.first(1):
            said.append(crowd.gold[answer.clip])
            typed.append(answer.text)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "said.tsv"), Path(folder, "typed.tsv")]
        for path, texts in zip(paths, (said, typed), strict=True):
            lines = tsv_lines(["clip", "text"], [["all", " ".join(texts)]])
            path.write_text("".join(lines), encoding="utf-8")
        cost = cost_of([sys.executable, "-m", "crowdscribe", "score", *map(str, paths)])
    words = sum(len(text.split()) for text in said)
    print(f"{words:,} words: {cost.seconds:.1f} CPU seconds, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
