"""What each run trains on, and the other speakers' clips that judge it."""

import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.fusion.drafts import material
from benchmarks.speech.data import SpokenClip, read_clips
from crowdscribe.audio.samples import StoredAudio
from crowdscribe.engines.held_out import choose_dev
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.training_folder import TrainingFolder
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.settings import Settings
from testkit.crowd_data import read_set

# Of training with its dev clips, and of the test.
MINUTES = {"accented": (45, 45), "babble": (24, 15), "clean": (12, 10)}
_DEV_MINUTES = 5


class Lesson(NamedTuple):
    train: list[Utterance]
    dev: list[Utterance]


class Speech:
    """One condition's clips."""

    def __init__(self, corpora: Path, work: Path, condition: str) -> None:
        self._corpora, self._work, self.condition = corpora, work, condition
        self.folder = TrainingFolder(work / "tuning")
        source = next(one for one in material.SOURCES if str(one) == f"parakeet-{condition}")
        self._everything = read_clips(corpora / source.corpus)
        clips, self._drafts = self._everything, {}
        if source.corpus == "librispeech":
            material.make(corpora, work, source)
            made = list(material.records(corpora, work, source))  # in a seeded shuffle
            clips = [clip for clip, _ in made]
            self._drafts = {clip.name: material.drafted_of(source, one) for clip, one in made}
        training, testing = MINUTES[condition]
        self.test = _first([clip for clip in clips if self._is_test(clip)], testing)
        self.clips = _first([clip for clip in clips if not self._is_test(clip)], training)
        self.dev = choose_dev(
            {clip.name: clip.seconds for clip in self.clips},
            {clip.name: clip.speaker for clip in self.clips},
        )

    def _is_test(self, clip: SpokenClip) -> bool:
        if self.condition == "accented":
            return zlib.crc32(clip.speaker.encode()) % 10 in (0, 1, 5)
        return clip.speaker in material.HELD_OUT_SPEAKERS

    def sound(self, clip: SpokenClip) -> StoredAudio:
        read = partial(material.in_condition, clip, self.condition, self._everything)
        return self.folder.sound(f"{self.condition} {clip.name}", read)

    def gold(self) -> Lesson:
        texts = {clip.name: (clip.gold, None) for clip in self.clips}
        return self._lesson(texts, {clip.name: clip.gold for clip in self.clips})

    def crowd(self, careless: bool = False, weighted: bool = True) -> Lesson:
        """As in `adapt`, drafts help to write all but the dev clips' text.

        With careless answers they do not, so that only the weights stand against those.
        """
        names = {clip.name for clip in self.clips}
        answers = read_set(self._corpora, "librispeech").first(3)
        answers = [one for one in answers if one.clip in names]
        fused = blind = Pipeline(
            with_careless(answers) if careless else answers, Settings()
        ).consensuses()
        if not careless:
            drafts = {name: self._drafts[name] for name in names}
            fused = Pipeline(answers, Settings(), drafts=drafts).consensuses()
        texts = {
            name: (
                [word.text for word in one.words],
                [round(word.confidence, 3) for word in one.words] if weighted else None,
            )
            for name, one in fused.items()
            if one.words and not one.has_gap
        }
        return self._lesson(texts, {name: one.text.split() for name, one in blind.items()})

    def _lesson(self, texts: Mapping, references: Mapping[str, Sequence[str]]) -> Lesson:
        usable = [clip for clip in self.clips if clip.name in texts]
        dev = _first([clip for clip in usable if clip.name in self.dev], _DEV_MINUTES)
        return Lesson(
            [Utterance(self.sound(c), *texts[c.name]) for c in usable if c.name not in self.dev],
            [Utterance(self.sound(clip), references[clip.name]) for clip in dev],
        )


def with_careless(answers: list[Answer]) -> list[Answer]:
    """A third, at random, are by ten simulated people who get half of the words wrong."""
    random, words = Random(0), [word for one in answers for word in one.text.split()]
    chosen, mixed = set(random.sample(range(len(answers)), len(answers) // 3)), list(answers)
    for turn, at in enumerate(sorted(chosen)):
        typed = [
            random.choice([word, word, "", random.choice(words)])
            for word in answers[at].text.split()
        ]
        mixed[at] = Answer(answers[at].clip, f"careless-{turn % 10}", " ".join(typed))
    return mixed


def _first(clips: Sequence[SpokenClip], minutes: float) -> list[SpokenClip]:
    before = accumulate((clip.seconds for clip in clips), initial=0)
    return [clip for clip, start in zip(clips, before, strict=False) if start < 60 * minutes]
