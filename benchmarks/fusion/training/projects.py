"""Projects of many shapes, drawn from the real answers, for the rankers to learn from."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import NamedTuple

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.ballots import Ballots
from crowdscribe.fusion.align.clips import AlignedClips, align_clips, in_blocks
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.workers.history import History
from testkit.crowd_data import CrowdSet, sampled_answers

_SPAMMERS = 60
_STOCK_PHRASES = ("no audio", "n/a", "I can't hear anything", "good", "the the the", "thank you")


class Shape(NamedTuple):
    count: int | None  # answers a clip; None is anything from 1 to 7
    size: str = "large"  # or "small", or "new" for no history at all
    spam: bool = False


SHAPES = (
    Shape(7),
    Shape(3),
    Shape(2),
    Shape(3),
    Shape(4),
    Shape(5),
    Shape(6),
    Shape(None),
    Shape(None, "small"),
    Shape(None, "small", spam=True),
    Shape(None, "new"),
    Shape(3, "new", spam=True),
)


def drawn_blocks(crowd: CrowdSet, shape: Shape, seed: int) -> Iterator[tuple[Ballots, History]]:
    random = Random(seed)
    answers = sampled_answers(crowd.answers, shape.count, seed)
    aligned = align_clips(answers + (simulated_spam(answers, random) if shape.spam else []))
    history = History() if shape.size == "new" else learn_history(aligned)
    if shape.size != "small":
        yield from ((block, history) for block in aligned.blocks)
        return
    for part in _small_projects(aligned, crowd.gold, random):
        own = learn_history(part)
        # A small team answers most of a project's clips, so its members are soon well known.
        own = replace(own, workers=history.workers) if random.random() < 0.6 else own
        yield from ((block, own) for block in part.blocks)


def _small_projects(
    aligned: AlignedClips, order: Mapping[str, object], random: Random
) -> Iterator[AlignedClips]:
    by_name = {clip.name: clip for clip in aligned.clips}
    clips = [by_name[name] for name in order]
    while clips:
        size = round(2 * 100 ** random.random())
        yield in_blocks(clips[:size])
        clips = clips[size:]


def simulated_spam(answers: list[Answer], random: Random) -> list[Answer]:
    """CrowdSpeech's workers passed a test, so it has few of the cheats that an open call gets."""
    spam = []
    for clip, text in {answer.clip: answer.text for answer in answers}.items():
        for spammer in random.sample(range(_SPAMMERS), random.choice([0, 1, 1, 2, 3])):
            keys = "".join(random.choices("asdfghjkl  ", k=random.randint(3, 40)))
            other = random.choice(answers).text
            essay = " ".join(one.text for one in random.sample(answers, random.randint(2, 8)))
            chant = " ".join(other.split()[: random.randint(1, 4)] * random.randint(2, 40))
            kinds = (
                "",
                _STOCK_PHRASES[spammer // 6 % len(_STOCK_PHRASES)],
                _STOCK_PHRASES[len(text) % len(_STOCK_PHRASES)],
                keys,
                random.choice([other, other, other, essay, chant]),
                " ".join(text.split()[: random.randint(1, 4)]),
            )
            spam.append(Answer(clip, f"spammer {spammer}", kinds[spammer % len(kinds)]))
    return spam
