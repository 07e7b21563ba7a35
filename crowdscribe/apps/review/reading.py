"""A clip's readable text, with its doubtful words marked."""

from collections.abc import Iterator

from crowdscribe.apps.consensus.display import MarkedWord
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.review.corrections import doubts


def marked_stretches(stored: Consensus) -> Iterator[MarkedWord]:
    """Joined as they are, they give the text."""
    text, done = stored.readable, 0
    for doubt in [] if stored.corrected else doubts(stored.whole()):
        if done <= doubt.start < doubt.end:
            yield MarkedWord(text[done : doubt.start], 1, False)
            yield MarkedWord(text[doubt.start : doubt.end], doubt.options[0].chance, True)
            done = doubt.end
    yield MarkedWord(text[done:], 1, False)
