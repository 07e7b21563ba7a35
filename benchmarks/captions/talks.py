"""The four talks of CORPORA/captions, whose typing is simulated, and what the recogniser hears."""

import csv
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crowdscribe.audio.files import stream_samples
from crowdscribe.captions.typed_table import read_typed
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.interface import HeardWord, PartialHypothesis
from crowdscribe.engines.registry import load_model
from crowdscribe.engines.streams import listen

TUNING, HELD_OUT = ("talk1", "talk2"), ("talk3", "talk4")


@dataclass(frozen=True)
class Talk:
    name: str
    folder: Path
    cache: Path

    @cached_property
    def typed(self) -> list[TypedWord]:
        return read_typed(self.folder / f"{self.name}-typed.tsv")

    @cached_property
    def gold(self) -> list[HeardWord]:
        """Its times are rough, and mark each word's end."""
        lines = (self.folder / f"{self.name}-gold.tsv").read_text("utf-8").splitlines()
        rows = csv.DictReader(lines, dialect="excel-tab")
        return [HeardWord(float(row["time"]), float(row["time"]), row["word"]) for row in rows]

    @cached_property
    def hypotheses(self) -> list[PartialHypothesis]:
        """The streaming recogniser's output after each block. The first call takes a minute."""
        path = self.cache / f"{self.name}-heard.json"
        if not path.exists():
            heard = list(listen(load_model(), stream_samples(self.folder / f"{self.name}.opus")))
            self.cache.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(heard))
        return [
            PartialHypothesis(
                [HeardWord(*w) for w in settled], [HeardWord(*w) for w in tentative], *times
            )
            for settled, tentative, *times in json.loads(path.read_text())
        ]

    @property
    def heard(self) -> list[HeardWord]:
        return [word for hypothesis in self.hypotheses for word in hypothesis.settled]

    @property
    def typists(self) -> list[str]:
        return sorted({word.worker for word in self.typed})

    def typed_by(self, typists: Sequence[str]) -> list[TypedWord]:
        return [word for word in self.typed if word.worker in typists]


def talks(corpora: Path, cache: Path, names: Sequence[str]) -> list[Talk]:
    return [Talk(name, corpora / "captions", cache) for name in names]
