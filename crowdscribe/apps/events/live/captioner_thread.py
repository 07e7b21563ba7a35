"""A room's captioner, which works in a thread, and the changes that wait to be saved."""

import asyncio
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

from django.db import connection

from crowdscribe.apps.events.live.clients import Client
from crowdscribe.apps.events.live.store import Changes, Opened
from crowdscribe.apps.events.models import Fixed, Heard, Mended, Typed
from crowdscribe.apps.events.record import speech_model
from crowdscribe.audio.samples import Seconds
from crowdscribe.captions.captioner import Captioner, Update
from crowdscribe.captions.settings import CaptionSettings
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.interface import PartialHypothesis
from crowdscribe.text.glossary import glossary_of
from crowdscribe.text.ngrams.trigrams import Trigrams


class _Removal(NamedTuple):
    worker: str


_News = TypedWord | PartialHypothesis | _Removal | CaptionSettings
_APART: Seconds = 0.001  # Heard words are stored under their starts, which two may share.


class CaptionerThread:
    _captioner: Captioner
    _trigrams: Trigrams | None

    def __init__(self, opened: Opened) -> None:
        self._event, self._fixed_count = opened.event, opened.fixed_count
        self._progress = dict(opened.progress)
        self._settings = replace(opened.event.caption_settings, terms=opened.wording.terms)
        self._last_heard: Seconds = -1
        self._thread = ThreadPoolExecutor(1, "captions")
        self._news: list[_News] = []
        self._unseen = Changes()  # the rows of that news
        self.unsaved = Changes()
        self.loaded = asyncio.get_running_loop().run_in_executor(
            self._thread, self._load, self._settings
        )

    @property
    def finished(self) -> bool:
        return self._progress.get("finished", False) and not (self._news or self._unseen.receipts)

    def type(self, word: TypedWord, row: Typed | None = None) -> None:
        self._news.append(word)
        self._unseen.typed += [row] if row else []

    def mend(self, row: Mended) -> None:
        self._unseen.mended.append(row)

    def choose(self, **choices: Any) -> None:
        """Changes these settings, if they differ. The words in hand stay."""
        if (settings := replace(self._settings, **choices)) != self._settings:
            self._settings = settings
            self._news.append(settings)

    def note_skipped(self, seconds: Seconds) -> None:
        self._progress = self._progress | {"skipped": seconds}

    def remove(self, worker: str) -> None:
        self._news.append(_Removal(worker))

    def owe_receipt(self, client: Client, stream: str, number: int) -> None:
        self._unseen.receipts[client, stream] = number

    def hear(self, hypothesis: PartialHypothesis) -> None:
        self._news.append(hypothesis)
        for word in hypothesis.settled:
            self._last_heard = start = max(word.start, self._last_heard + _APART)
            row = word._replace(start=start, end=max(word.end, start))
            self._unseen.heard.append(Heard(event=self._event, **row._asdict()))

    async def update(self, now: Seconds, *, over: bool, fixing: bool) -> Update:
        news, seen, self._news, self._unseen = self._news, self._unseen, [], Changes()
        ripe_at = math.inf if over else now if fixing else -math.inf
        loop = asyncio.get_running_loop()
        update, progress = await loop.run_in_executor(self._thread, self._update, news, ripe_at)
        self._progress = self._progress | progress | {"clock": now, "finished": over}
        numbered = enumerate(update.fixed, self._fixed_count)
        self._fixed_count += len(update.fixed)
        changes = self.unsaved
        changes.typed += seen.typed
        changes.mended += seen.mended
        changes.heard += seen.heard
        changes.fixed += [
            Fixed(event=self._event, number=n, **word._asdict()) for n, word in numbered
        ]
        changes.receipts |= seen.receipts
        changes.progress = self._progress
        return update

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _load(self, settings: CaptionSettings) -> None:
        # Imported here: a process that holds no event does without the compiler.
        from crowdscribe.captions.methods import as_fixed_live, live_captioner, trigrams_for

        try:
            model = speech_model(self._event)
        finally:
            connection.close()
        self._trigrams = trigrams = trigrams_for(self._event.language, model)
        # The first use compiles the search, or loads it. Nobody's word should wait for that.
        as_fixed_live(settings, trigrams, [TypedWord(typist, 1, "ready") for typist in "ab"])
        glossary_of((), settings.language).commonness(["ready"])  # Nor a correction for this list.
        self._captioner = live_captioner(settings, trigrams)
        if "captioner" in self._progress:
            self._captioner.restore(self._progress["captioner"])

    def _rebuild(self, settings: CaptionSettings) -> None:
        from crowdscribe.captions.methods import live_captioner

        state, self._captioner = self._captioner.state(), live_captioner(settings, self._trigrams)
        self._captioner.restore(state)

    def _update(self, news: list[_News], now: Seconds) -> tuple[Update, dict[str, Any]]:
        progress: dict[str, Any] = {}
        for each in news:
            if isinstance(each, TypedWord):
                self._captioner.add(each)
            elif isinstance(each, _Removal):
                self._captioner.forget(each.worker)
            elif isinstance(each, CaptionSettings):
                self._rebuild(each)
                progress["neural"] = each.neural
            else:
                self._captioner.hear(each)
                progress["settled_until"] = each.settled_until
        return self._captioner.update(now), progress | {"captioner": self._captioner.state()}
