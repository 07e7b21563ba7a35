import csv

from playwright.sync_api import expect

from crowdscribe.text.normalise import spoken_form
from tests.browser import steps
from tests.browser.steps import TEXTS, follow, press

SLIPS = {1: "banana", 4: "pencil", 7: "tiger"}


def with_a_slip(text, place):
    words = text.split()
    words[place] = SLIPS[place]
    return " ".join(words)


def test_from_an_upload_to_the_dashboard(site, assert_accessible):
    requester = site.new_project("The main job")
    home = requester.url
    steps.upload(requester)
    steps.launch(requester)
    link = steps.invitation(requester)
    for number in SLIPS:
        page = steps.joined(site, link, f"typist{number}")
        for text in TEXTS:
            steps.answer(page, with_a_slip(text, number))
        expect(page.get_by_text("No clips for you just now")).to_be_visible()
        page.close()

    follow(requester, "Work", "Batch 1")
    expect(requester.get_by_text("3 fused clips")).to_be_visible(timeout=180_000)
    requester.locator("summary", has_text="Download").click()
    with requester.expect_download() as download:
        requester.get_by_role("link", name="Consensus, as TSV").click()
    with download.value.path().open(encoding="utf-8", newline="") as table:
        fused = [row["text"] for row in csv.DictReader(table, dialect="excel-tab")]
    assert fused == [spoken_form(text) for text in TEXTS]

    follow(requester, "Transcripts", "three-sentences-0001")
    expect(requester.locator(".aligned .differs")).to_have_count(3)
    assert_accessible(requester)

    follow(requester, "Overview", "Start an experiment")
    assert_accessible(requester)
    press(requester, "See the expected time")
    press(requester, "Start the experiment")
    rows = requester.locator("#results tbody th")
    expect(rows.first).to_contain_text("Baseline", timeout=300_000)
    expect(rows.filter(has_text="Plain ROVER").first).to_be_visible()
    expect(rows.filter(has_text="Weighted ROVER").first).to_be_visible()
    assert_accessible(requester)

    requester.set_viewport_size({"width": 375, "height": 700})
    seen, waiting = set(), {home}
    while waiting:
        requester.goto(address := waiting.pop())
        seen.add(address)
        assert_accessible(requester)
        assert requester.evaluate("document.documentElement.scrollWidth") <= 375, address
        tabs = requester.locator("header nav a").evaluate_all("links => links.map(a => a.href)")
        waiting |= set(tabs) - seen
    assert len(seen) > 15
