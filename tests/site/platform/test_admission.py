"""The order in which a crowd's requests reach Django, and those that do not."""

import asyncio

import httpx2
import pytest
from django.urls import reverse
from starlette.responses import JSONResponse

from crowdscribe.apps.hits.work.busy import BUSY
from crowdscribe.platform import admission
from crowdscribe.platform.shared_moment import SharedMoment

LOBBY = reverse("work", args=["talks"])
ANSWER, SAVE, NEXT, SOUND = (
    reverse(name, args=["talks", 7])
    for name in ["answer", "save-draft", "prepare-next", "assignment-audio"]
)
SCRIPT = {"Accept": "application/json"}


class HeldPages:
    """In Django's place. The workbench's requests do not end until it is opened."""

    threads = 8

    def __init__(self):
        self.begun, self.open = [], asyncio.Event()
        transport = httpx2.ASGITransport(admission.Admission(self))
        self.client = httpx2.AsyncClient(transport=transport, base_url="http://localhost")

    async def __call__(self, scope, receive, send):
        await JSONResponse("streamed")(scope, receive, send)

    async def whole_reply(self, scope, body):
        self.begun.append(scope["path"])
        await self.open.wait()
        return JSONResponse({"body": body.decode(), "told": scope[BUSY]})

    async def ask(self, method, path, **options):
        asking = asyncio.create_task(self.client.request(method, path, **options))
        await asyncio.sleep(0.01)
        return asking


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(admission, "last_busy", SharedMoment())
    for name in ("TURN_SECONDS", "FULL_AFTER", "BUSY_AFTER"):
        monkeypatch.setattr(admission, name, 60)


async def crowded():
    pages = HeldPages()
    return pages, [await pages.ask("GET", SOUND) for _ in range(admission.AT_A_TIME)]


def test_answers_go_first_and_the_lobby_last():
    async def scene():
        pages, asked = await crowded()
        for request in [("GET", LOBBY), ("POST", SAVE), ("POST", ANSWER)]:
            asked.append(await pages.ask(*request))
        assert pages.begun == [SOUND] * admission.AT_A_TIME
        assert (await pages.client.get("/projects/talks/")).json() == "streamed"
        assert (await pages.client.post(ANSWER, content="a" * 70_000)).json() == "streamed"
        pages.open.set()
        await asyncio.gather(*asked)
        assert pages.begun[-3:] == [ANSWER, SAVE, LOBBY]
        assert not admission.last_busy.timestamp

    asyncio.run(scene())


@pytest.mark.parametrize(
    ("passed", "refused"),
    [(["FULL_AFTER"], [LOBBY]), (["FULL_AFTER", "BUSY_AFTER"], [LOBBY, NEXT, SAVE])],
)
def test_newcomers_are_turned_away_first_and_answers_never(monkeypatch, passed, refused):
    async def scene():
        pages, _ = await crowded()
        await pages.ask("GET", ANSWER)
        for name in passed:
            monkeypatch.setattr(admission, name, 0.001)
        asked = {
            path: await pages.ask("POST", path, headers=SCRIPT, content="typed")
            for path in [LOBBY, NEXT, SAVE, ANSWER]
        }
        pages.open.set()
        replies = {path: await asking for path, asking in asked.items()}
        assert [path for path, one in replies.items() if one.status_code == 503] == refused
        assert not set(refused) & set(pages.begun) and replies[LOBBY].headers["Retry-After"]
        assert replies[ANSWER].json() == {"body": "typed", "told": "BUSY_AFTER" in passed}
        assert admission.last_busy.is_within(60)
        assert (await pages.client.post(LOBBY, headers=SCRIPT)).json()["told"] is False

    asyncio.run(scene())


def test_requests_that_hang_leave_threads_for_answers(monkeypatch):
    async def scene():
        pages = HeldPages()
        for request in [("GET", SOUND)] * 9 + [("POST", ANSWER)]:
            await pages.ask(*request)
        assert pages.begun == [SOUND] * 6 + [ANSWER]

    monkeypatch.setattr(admission, "TURN_SECONDS", 0)
    asyncio.run(scene())
