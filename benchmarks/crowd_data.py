"""The real crowd answers that the fusion benchmarks and the ranker's training read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answers import read_answers
from crowdscribe.formats.transcripts import read_transcripts
from crowdscribe.text.error_rates import compare
from crowdscribe.text.normalise import spoken_words

DEV_SPLITS = ("dev-clean", "dev-other")


@dataclass(frozen=True)
class CrowdSet:
    name: str
    table: Path
    answers: list[Answer]
    gold: dict[str, str]
    speakers: dict[str, str | None]

    def first(self, count: int) -> list[Answer]:
        """Each clip's first answers, in the table's order."""
        return first_answers(self.answers, count)

    def clip_wers(self, texts: Mapping[str, str]) -> list[float]:
        return [
            compare(spoken_words(self.gold[clip]), text.split()).wer for clip, text in texts.items()
        ]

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


def first_answers(answers: Iterable[Answer], count: int) -> list[Answer]:
    seen: Counter[str] = Counter()
    kept = []
    for answer in answers:
        seen[answer.clip] += 1
        if seen[answer.clip] <= count:
            kept.append(answer)
    return kept
