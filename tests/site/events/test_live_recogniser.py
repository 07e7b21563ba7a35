import asyncio
import multiprocessing
import threading
from itertools import islice

import numpy as np
import pytest

from crowdscribe.apps.corpus.drafts.drafter import Drafter
from crowdscribe.apps.corpus.speech_models.choice import BUNDLED
from crowdscribe.apps.events.live import recogniser as live
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.engines.streams import in_blocks
from testkit.scripted_listener import ScriptedListener, ScriptedModel
from testkit.site import RECORDING


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def test_a_recogniser_that_dies_is_started_again_and_hears_what_waited(monkeypatch, caplog):
    monkeypatch.setattr(live, "_BEFORE_RESTART", 0.1)
    heard, others = [], set(multiprocessing.active_children())

    async def event():
        sphinx = Drafter("sphinx", "en", BUNDLED.to_json())
        recogniser = live.LiveRecogniser([sphinx], lambda news: heard.extend(news.settled))
        running = asyncio.create_task(recogniser.run(over=lambda: False))
        await until(lambda: recogniser.state == "listening")
        (process,) = set(multiprocessing.active_children()) - others
        process.kill()
        first, *rest = in_blocks([read_samples(RECORDING)[: 5 * SAMPLE_RATE]])
        recogniser.add(first)
        await until(lambda: recogniser.state == "failed")
        for block in rest:
            recogniser.add(block)
        await until(lambda: heard)
        assert recogniser.state == "listening"
        running.cancel()

    asyncio.run(asyncio.wait_for(event(), 120))
    assert {"children", "river"} < {each.word for each in heard}
    assert "will be started again" in caplog.text
    assert set(multiprocessing.active_children()) == others


class Gated(ScriptedListener):
    """Each call lasts until the test lets it end."""

    def __init__(self):
        super().__init__("")
        self.calls, self.gate = [], threading.Semaphore(0)

    def hear(self, start, samples):
        self.calls.append((start, len(samples) / SAMPLE_RATE))
        self.gate.acquire(timeout=30)
        return super().hear(start, samples)


def test_a_slow_listener_gets_waiting_sound_at_once_and_then_only_the_latest(monkeypatch):
    listener, reports = Gated(), []
    monkeypatch.setattr(live, "ListenerProcess", lambda model: listener)
    blocks = in_blocks([np.zeros(60 * SAMPLE_RATE, np.int16)])

    async def event():
        recogniser = live.LiveRecogniser([ScriptedModel("words")], lambda news: None)
        running = asyncio.create_task(recogniser.run(over=lambda: False))
        for calls, seconds in enumerate([1, 4, 12], 1):
            for block in islice(blocks, 4 * seconds):
                recogniser.add(block)
            if calls > 1:
                listener.gate.release()
            await until(lambda calls=calls: len(listener.calls) == calls)
            reports.append(recogniser.report())
        listener.gate.release()
        running.cancel()

    asyncio.run(asyncio.wait_for(event(), 60))
    assert listener.calls == [(0, 1), (1, 4), (9, 8)]
    told = [(report["strain"], report["skipped"]) for report in reports]
    assert told == [("", 0), ("slow", 0), ("skipping", 4)]


def test_a_listener_that_is_behind_at_the_end_hears_the_last_words_out(monkeypatch):
    listener, told = Gated(), []
    monkeypatch.setattr(live, "ListenerProcess", lambda model: listener)
    monkeypatch.setattr(live, "_SILENCE_ENDS_SPEECH", 0.01)

    async def event():
        recogniser = live.LiveRecogniser([ScriptedModel("words")], told.append)
        recogniser.add((0, np.zeros(SAMPLE_RATE, np.int16)))
        running = asyncio.create_task(recogniser.run(over=lambda: bool(listener.calls)))
        await until(lambda: listener.calls)
        recogniser.add((1, np.zeros(SAMPLE_RATE, np.int16)))
        listener.gate.release(2)
        await running

    asyncio.run(asyncio.wait_for(event(), 60))
    assert listener.calls == [(0, 1), (1, 1)]
    assert len(told) == 3  # The last settles what was provisional.


@pytest.mark.parametrize(("script", "cause"), [("", "hub does not answer"), ("x", "does not load")])
def test_a_model_that_cannot_be_had_gives_way_to_the_next(monkeypatch, script, cause):
    def process(model):
        if model.script != "spare":
            raise EOFError
        return model.listener()

    monkeypatch.setattr(live, "ListenerProcess", process)
    monkeypatch.setattr(live, "_BEFORE_RESTART", 0)

    async def event():
        recogniser = live.LiveRecogniser([ScriptedModel(script), ScriptedModel("spare")], print)
        running = asyncio.create_task(recogniser.run(over=lambda: False))
        await until(lambda: recogniser.state == "listening")
        running.cancel()
        return recogniser.report()

    assert cause in asyncio.run(asyncio.wait_for(event(), 60))["problem"]
