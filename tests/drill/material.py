"""Half of the demo's synthetic speech and simulated answers, as files to import."""

import csv
from importlib.resources import files

from crowdscribe.audio.files import flac_bytes, read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.formats.tables.writer import tsv_lines

MATERIAL = files("crowdscribe.apps.demo") / "material"


def _rows(name):
    with (MATERIAL / name).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, dialect="excel-tab"))


def _write(path, rows):
    lines = tsv_lines(list(rows[0]), (list(row.values()) for row in rows))
    path.write_text("".join(lines), encoding="utf-8", newline="")


def write_study(folder):
    (folder / "audio").mkdir(parents=True)
    clips = _rows("clips.tsv")[::2]
    sounds = {name: read_samples(MATERIAL / name) for name in {row["recording"] for row in clips}}
    for row in clips:
        start, end = (round(float(row[edge]) * SAMPLE_RATE) for edge in ("start", "end"))
        sound = flac_bytes(sounds[row["recording"]][start:end])
        (folder / "audio" / f"{row['clip']}.flac").write_bytes(sound)
    names = {row["clip"] for row in clips}
    _write(folder / "answers.tsv", [row for row in _rows("answers.tsv") if row["clip"] in names])
    _write(folder / "gold.tsv", [{"clip": row["clip"], "text": row["text"]} for row in clips])
    return folder
