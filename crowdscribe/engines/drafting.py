"""From what a recogniser heard to a draft."""

from crowdscribe.engines.interface import HeardWord, Hypothesis
from crowdscribe.formats.draft import Draft, DraftWord


def draft_of(hypothesis: Hypothesis) -> Draft:
    words = tuple(map(_drafted, hypothesis.words))
    known = [word.confidence for word in words if word.confidence is not None]
    if len(known) < len(words):
        return Draft(words)
    errors = len(known) - sum(known) + hypothesis.missed
    confidence = max(0, 1 - errors / max(len(words) + hypothesis.missed, 1))
    return Draft(words, round(confidence, 4), hypothesis.missed)


def _drafted(heard: HeardWord) -> DraftWord:
    rivals = [pair for pair in (heard.rivals or {}).items() if pair[0] != heard.word]
    rivals.sort(key=lambda pair: -pair[1])
    return DraftWord(heard.word, heard.start, heard.end, heard.confidence, tuple(rivals))
