import asyncio
import multiprocessing

from crowdscribe.apps.events.live import sound
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.engines.registry import load_model
from crowdscribe.engines.streams import in_blocks
from testkit.site import RECORDING


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def test_a_recogniser_that_dies_is_started_again_and_hears_what_waited(monkeypatch, caplog):
    monkeypatch.setattr(sound, "_BEFORE_RESTART", 0.1)
    heard, others = [], set(multiprocessing.active_children())

    async def event():
        recogniser = sound.LiveRecogniser(load_model(), lambda news: heard.extend(news.settled))
        running = asyncio.create_task(recogniser.run(over=lambda: False))
        await until(lambda: recogniser.state == "listening")
        (process,) = set(multiprocessing.active_children()) - others
        process.kill()
        for block in in_blocks([read_samples(RECORDING)[: 5 * SAMPLE_RATE]]):
            recogniser.add(block)
        await until(lambda: recogniser.state == "failed")
        await until(lambda: heard)
        assert recogniser.state == "listening"
        running.cancel()

    asyncio.run(asyncio.wait_for(event(), 120))
    assert {"children", "river"} < {each.word for each in heard}
    assert "will be started again" in caplog.text
    assert set(multiprocessing.active_children()) == others
