"""The real speech that the speech benchmarks read, and stock pocketsphinx to judge models by."""

import csv
import hashlib
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pocketsphinx import Decoder

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.text.normalise import spoken_words


@dataclass(frozen=True)
class SpokenClip:
    name: str
    speaker: str
    seconds: float
    gold: tuple[str, ...]
    audio: Path


def read_clips(folder: Path, language: str = "en") -> list[SpokenClip]:
    """In the order of the folder's gold.tsv."""
    audio = {path.stem: path for path in (folder / "audio").iterdir()}
    with (folder / "gold.tsv").open(encoding="utf-8", newline="") as file:
        return [
            SpokenClip(
                row["clip"],
                row.get("speaker", ""),
                float(row.get("seconds") or len(read_samples(audio[row["clip"]])) / SAMPLE_RATE),
                tuple(spoken_words(row["text"], language)),
                audio[row["clip"]],
            )
            for row in csv.DictReader(file, dialect="excel-tab")
        ]


def spoken_by(clips: Iterable[SpokenClip], speakers: Sequence[str]) -> list[SpokenClip]:
    return [clip for clip in clips if clip.speaker in speakers]


def through_telephone(clips: Iterable[SpokenClip], folder: Path) -> list[SpokenClip]:
    folder.mkdir(parents=True, exist_ok=True)
    filtered = []
    for clip in clips:
        path = folder / f"{clip.name}.flac"
        if not path.exists():  # -R makes the dither repeatable.
            subprocess.run(["sox", "-R", "-V1", clip.audio, path, "sinc", "300-3400"], check=True)
        filtered.append(replace(clip, audio=path))
    return filtered


def stock_transcripts(
    clips: Iterable[SpokenClip], kept: Path, **files: Path | None
) -> list[list[str]]:
    """Each clip's words, from pocketsphinx given these of its options, and none of our code.

    Results are kept in the folder `kept`, by the content of the model and of the audio.
    """
    options = {name: str(path) for name, path in files.items() if path}
    model = _digest(part for name in sorted(options) for part in _files_under(Path(options[name])))
    decoder = cache(lambda: Decoder(fwdflat=False, maxhmmpf=3000, loglevel="FATAL", **options))
    (kept / model).mkdir(parents=True, exist_ok=True)
    transcripts = []
    for clip in clips:
        result = kept / model / _digest([clip.audio])
        if not result.exists():
            result.write_text(_decode(decoder(), clip.audio), encoding="utf-8")
        transcripts.append(spoken_words(result.read_text(encoding="utf-8")))
    return transcripts


def _decode(decoder: Decoder, audio: Path) -> str:
    decoder.reinit_feat()  # Forget the last clip's noise.
    decoder.start_utt()
    decoder.process_raw(read_samples(audio).tobytes(), full_utt=True)
    decoder.end_utt()
    hypothesis = decoder.hyp()
    return str(hypothesis.hypstr) if hypothesis else ""


def _files_under(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]
