"""What `adapt` is given: a table of answers, and a file for each clip."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import click

from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.audio_folder import audio_by_clip
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.text.plurals import quantity

report = partial(click.echo, err=True)


class TrainingClips:
    def __init__(
        self, table: Path, columns: dict[str, str], audio: Path, fusion: str, language: str
    ) -> None:
        self.table, self.audio, self.fusion, self.language = table, audio, fusion, language
        self.answers = read_answers(table, columns=columns, language=language)
        self.files = audio_by_clip(audio, {row.clip for row in self.answers})
        if not self.files:
            raise InputError(f"{audio}: no file is named after a clip of {table}")
        self.heard = [row for row in self.answers if row.clip in self.files]

    @property
    def is_trusted(self) -> bool:
        return not any(row.worker for row in self.answers)

    def speakers(self) -> dict[str, str]:
        """As most of a clip's answers have it."""
        marks: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for row in self.heard:
            if row.speaker:
                marks[row.clip][row.speaker] += 1
        return {clip: max(sorted(own), key=own.__getitem__) for clip, own in marks.items()}

    def usable(self, fused: Mapping[str, Consensus]) -> dict[str, Consensus]:
        """It says which are left out."""
        spoken = {c: one for c, one in fused.items() if one.language == self.language and one.words}
        usable = {clip: one for clip, one in spoken.items() if not one.has_gap}
        for count, cause in [
            (len(fused) - len(self.files), "no audio"),
            (len(fused) - len(spoken), f"no words in the language {self.language!r}"),
            (len(spoken) - len(usable), "a gap, such as [inaudible]"),
        ]:
            if count:
                report(f"Left out {count} of {quantity(len(fused), 'clip')}, with {cause}")
        return usable
