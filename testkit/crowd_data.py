"""The real crowd answers that the fusion benchmarks and the ranker's training read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import fmean

from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.text.metrics.error_rates import compare

DEV_SPLITS = ("dev-clean", "dev-other")


@dataclass(frozen=True)
class CrowdSet:
    name: str
    table: Path
    answers: list[Answer]
    gold: dict[str, str]
    speakers: dict[str, str | None]

    @cached_property
    def folds(self) -> dict[str, int]:
        """One for each speaker; with none named, quarters of the gold, which goes by chapter."""
        speakers = sorted(set(self.speakers.values()), key=str)
        if len(speakers) > 1:
            return {clip: speakers.index(own) for clip, own in self.speakers.items()}
        return {clip: 4 * place // len(self.gold) for place, clip in enumerate(self.gold)}

    def first(self, count: int) -> list[Answer]:
        """Each clip's first answers, in the table's order."""
        return sampled_answers(self.answers, count, seed=0)

    def clip_wers(self, texts: Mapping[str, str]) -> list[float]:
        return [compare(self.gold[clip].split(), text.split()).wer for clip, text in texts.items()]

    def mean_wer(self, texts: Mapping[str, str]) -> float:
        """In percent, over the clips of `texts`."""
        return 100 * fmean(self.clip_wers(texts))


def read_set(corpora: Path, name: str) -> CrowdSet:
    if name == "librispeech":
        table, gold = corpora / name / "crowd-7.tsv", corpora / name / "gold.tsv"
    else:
        table = corpora / "crowdspeech" / f"crowdspeech-{name}-crowd.tsv"
        gold = corpora / "crowdspeech" / f"crowdspeech-{name}-gt.txt"
    transcripts = read_transcripts(gold)
    return CrowdSet(
        name,
        table,
        read_answers(table),
        {one.clip: one.text for one in transcripts},
        {one.clip: one.speaker for one in transcripts},
    )


def sampled_answers(answers: Iterable[Answer], count: int | None, seed: int) -> list[Answer]:
    """`count` of each clip's answers, or from 1 to 7 for None. Seed 0 takes the first ones."""
    by_clip: dict[str, list[Answer]] = {}
    for answer in answers:
        by_clip.setdefault(answer.clip, []).append(answer)
    random = Random(seed)
    return [
        answer
        for own in by_clip.values()
        for answer in (random.sample(own, len(own)) if seed else own)[
            : count or random.randint(1, 7)
        ]
    ]
