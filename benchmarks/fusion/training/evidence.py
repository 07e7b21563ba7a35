"""Evidence from the LibriSpeech audio for several draws of its answers, kept on disk.

    python -m benchmarks.fusion.training.evidence CORPORA WORK [SPEAKER...]

`train_rankers` measures whatever is missing, so this is only a way to do that part beforehand.
"""

import json
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from crowdscribe.audio.files import read_samples
from crowdscribe.engines.registry import load_model
from crowdscribe.formats.audio_folder import audio_by_clip
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.sound.evidence import EVIDENCE_VERSION, Evidence
from crowdscribe.fusion.sound.measuring import cases, listen
from testkit.conditions import telephone_band
from testkit.crowd_data import CrowdSet, read_set, sampled_answers


class Draw(NamedTuple):
    count: int
    seed: int
    telephone: bool = False  # so that the ranker learns to trust a poor channel less


DRAWS = (
    *(Draw(7, 0), Draw(3, 0), Draw(3, 1), Draw(2, 2), Draw(4, 3), Draw(1, 5)),
    Draw(3, 4, telephone=True),
)


def measure_draws(
    crowd: CrowdSet, work: Path, speakers: Collection[str | None] = ()
) -> dict[Draw, dict[str, Evidence]]:
    folder = work / f"evidence-{EVIDENCE_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    found: dict[Draw, dict[str, Evidence]] = {draw: {} for draw in DRAWS}
    for speaker in speakers or sorted(set(crowd.speakers.values()), key=str):
        path = folder / f"{speaker}.json"
        if not path.exists():
            path.write_text(json.dumps(_measure_speaker(crowd, speaker)))
        for draw, clips in zip(DRAWS, json.loads(path.read_text()), strict=True):
            found[draw] |= {clip: Evidence.from_json(data) for clip, data in clips.items()}
    return found


def _measure_speaker(crowd: CrowdSet, speaker: str | None) -> list[dict[str, object]]:
    clips = [clip for clip, own in crowd.speakers.items() if own == speaker]
    aligned = []
    for draw in DRAWS:
        answers = sampled_answers(crowd.answers, draw.count, draw.seed)
        own = align_clips(one for one in answers if crowd.speakers[one.clip] == speaker)
        aligned.append({case.clip.name: case for case in cases(own)})
    model = load_model()
    measured: list[dict[str, object]] = [{} for _ in DRAWS]
    for clip, path in audio_by_clip(crowd.table.parent / "audio", clips).items():
        samples = read_samples(path)
        aligners = model.aligner(samples), model.aligner(telephone_band(samples))
        for draw, of_clip, evidence in zip(DRAWS, aligned, measured, strict=True):
            evidence[clip] = listen(of_clip[clip], aligners[draw.telephone]).to_json()
    return measured


if __name__ == "__main__":
    measure_draws(read_set(Path(sys.argv[1]), "librispeech"), Path(sys.argv[2]), sys.argv[3:])
