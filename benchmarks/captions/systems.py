"""Ways of captioning a talk, and their scores."""

from collections.abc import Callable, Sequence

from benchmarks.captions.talks import Talk
from crowdscribe.captions.methods import as_a_whole, as_fixed_live
from crowdscribe.captions.settings import CaptionSettings
from crowdscribe.captions.words import CaptionWord, HeardWord
from crowdscribe.engines.english import english_trigrams
from crowdscribe.text.metrics.scoring import Score, score

System = Callable[[Talk], Sequence[str]]
BEST = CaptionSettings()


def words_of(words: Sequence[CaptionWord | HeardWord]) -> list[str]:
    return [word.word for word in words]


def scored(material: Sequence[Talk], system: System) -> Score:
    gold = {talk.name: " ".join(words_of(talk.gold)) for talk in material}
    return score(gold, {talk.name: " ".join(system(talk)) for talk in material})


def live(settings: CaptionSettings) -> System:
    return lambda talk: words_of(as_fixed_live(settings, english_trigrams(), talk.typed))


def whole(settings: CaptionSettings, sound: bool = False) -> System:
    return lambda talk: words_of(
        as_a_whole(settings, english_trigrams(), talk.typed, talk.heard if sound else [])
    )
