"""A listener that hears its script in any sound, and stands in for a neural one in live events.

`python -m testkit.scripted_listener` runs the `live` role with it, on the text in $SCRIPT.
"""

import os
from dataclasses import dataclass

from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.engines.interface import HeardWord, PartialHypothesis
from crowdscribe.errors import InputError

WORD_SECONDS = 0.25


class ScriptedListener:
    """A ~ marks a doubt. It hears `this/That` as "this", unless it is steered to "That"."""

    def __init__(self, script):
        self._words, self._terms, self._end = script.split(), [], 0
        self._began, self._count = None, 0

    def steer(self, terms):
        self._terms = terms

    def hear(self, start, samples):
        self._began = start if self._began is None else self._began
        self._end, settled = start + len(samples) / SAMPLE_RATE, []
        while self._words and (at := self._began + self._count * WORD_SECONDS) < self._end - 0.2:
            written = self._words.pop(0)
            plain, _, term = written.removeprefix("~").partition("/")
            word, sure = term if term in self._terms else plain, 0.5 if "~" in written else 0.99
            settled.append(HeardWord(at, at + WORD_SECONDS, word, {word: sure}))
            self._count += 1
        return PartialHypothesis(settled, [], self._end, self._end)

    def finish(self):
        return PartialHypothesis([], [], self._end, self._end)

    def close(self):
        """So it can also stand in for its process."""


@dataclass(frozen=True)
class ScriptedModel:
    """It is its own drafter. With no script, it cannot be downloaded."""

    script: str
    name = "scripted"
    is_sphinx = False
    can_recognise = True

    def model(self, run, progress):
        progress(1, 2)
        if not self.script:
            raise InputError("The hub does not answer.")
        return self

    def listener(self):
        return ScriptedListener(self.script)


if __name__ == "__main__":
    from crowdscribe.platform.startup import open_site

    open_site()
    from crowdscribe.apps.corpus.drafts.choice import OFF, chosen_name
    from crowdscribe.apps.events import listening
    from crowdscribe.cli.live import live_command

    def drafter_for(project, language):
        return (
            None if chosen_name(project, language) == OFF else ScriptedModel(os.environ["SCRIPT"])
        )

    listening.drafter_for = drafter_for
    live_command(["--port=0"])
