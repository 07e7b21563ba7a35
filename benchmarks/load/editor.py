"""The editor on 3 hours, against 3 minutes in the same run: `python -m benchmarks.load.editor`.

The recordings are the test recording over and over, with made-up drafts. It needs Chromium.
"""

import random
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

from testkit.deployment import Site
from testkit.services import HOST

REPEATS = {"3 minutes": 16, "3 hours": 932}
ROUNDS = 5
PASSWORD = "a phrase for benchmarks only"

# Each gives milliseconds by the page's own clock, up to a frame that shows the result.
_UNTIL = """const frame = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
const until = async (is) => { do await frame(); while (!is()); return performance.now(); };
const requests = (name) => performance.getEntriesByType('resource').filter(
  (request) => request.name.includes(name));"""
OPENING = "return until(() => CSS.highlights.get('doubt')?.size);"
SEEKING = """const began = performance.now();
position.value = given; position.dispatchEvent(new Event('input'));
const lit = () => [...CSS.highlights.get('cued')].some((word) => word.intersectsNode(
  document.querySelector('.current')));
return await until(() => !sound.seeking && sound.readyState > 2 && lit()) - began;"""
TYPING = """document.querySelector('.current .words').focus(); await frame();
const began = performance.now();
document.execCommand('insertText', false, 'a');
return await until(() => true) - began;"""
SAVING = """await until(() => saved.textContent === 'Saved');
return requests('/save/').at(-1).duration;"""
SPLITTING = """const box = document.querySelector('.current .words'), began = performance.now();
getSelection().collapse(box.firstChild, box.textContent.lastIndexOf(' '));
document.querySelector('[data-does=split]').click();
return await until(() => !box.isConnected) - began;"""
POLLING = """const before = requests('/lines/').length;
while (requests('/lines/').length < before + 2) await new Promise((go) => setTimeout(go, 200));
return requests('/lines/').at(-1).duration;"""


def timed(page: Page, script: str, given: float | None = None) -> float:
    return page.evaluate(f"async (given) => {{ {_UNTIL} {script} }}", given)


def a_round(page: Page, address: str, chance: random.Random) -> Iterator[tuple[str, float]]:
    page.goto("about:blank")
    page.goto(address, wait_until="commit")
    yield "Open, until doubts are marked", timed(page, OPENING)
    starts = page.evaluate(
        "JSON.parse(start.textContent).state.windows.flatMap((w) => w.lines.map((l) => l.start))"
    )
    for start in chance.sample(starts, 4):
        yield (
            "Seek anywhere, until it can play and its word is lit",
            timed(page, SEEKING, start + 1),
        )
    for _ in range(10):
        yield "Type a letter, until the next frame", timed(page, TYPING)
    yield "Save", timed(page, SAVING)
    yield "Ask for news, with none", timed(page, POLLING)


def main() -> None:
    expect.set_options(timeout=900_000)
    with TemporaryDirectory() as folder, Site(folder) as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium")
        )
        page = browser.new_page(base_url=f"http://{HOST}:{site.port}")
        account = {"username": "editor", "password1": PASSWORD, "password2": PASSWORD}
        for address, fields in (site.setup_link(), account), ("/new-project/", {"name": "long"}):
            page.goto(address)
            for name, value in fields.items():
                page.fill(f"[name={name}]", value)
            with page.expect_navigation():
                page.click("main button.primary")
        ids = site.call("testkit.long_recording:add_conversations", "long", REPEATS)
        addresses = [f"/projects/long/recordings/{pk}/read/" for pk in ids]
        times: dict[str, list[list[float]]] = defaultdict(lambda: [[], []])
        for at, address in enumerate(addresses):
            began = time.perf_counter()
            page.goto(address)
            expect(page.locator("#sound")).to_have_attribute("src", "../sound/")
            times["Prepare the sound, once"][at].append(1000 * (time.perf_counter() - began))
        chance = random.Random(1)
        for _ in range(ROUNDS):  # By turns, so that both meet the same load.
            for at, address in enumerate(addresses):
                for name, spent in a_round(page, address, chance):
                    times[name][at].append(spent)
        for at, address in enumerate(addresses):  # Last, since each leaves a worker some work.
            for number in range(ROUNDS):
                page.goto("about:blank")
                page.goto(f"{address}#at={2 + 11.6 * number}")
                timed(page, OPENING)
                times["Split a clip"][at].append(timed(page, SPLITTING))
    print("| Median, in ms |", " | ".join(REPEATS), "| Ratio |")
    for name, (short, long) in times.items():
        ratio = median(long) / median(short)
        print(f"| {name} | {median(short):,.0f} | {median(long):,.0f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
