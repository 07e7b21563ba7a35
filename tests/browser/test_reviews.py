"""Correcting a draft by keyboard, and settling doubts on a phone. The drafts are made up."""

import json
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import follow, press

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


def launched(site, name, kind, **options):
    """A requester's page, and a transcriber's at their first clip."""
    requester = site.new_project(name)
    steps.upload(requester)
    drafting = ["testkit.inside_site", "testkit.drafted_clips:draft_the_sentences"]
    subprocess.run(
        [sys.executable, "-m", *drafting, json.dumps([name])], env=site.environment, check=True
    )
    requester.goto(f"/projects/{name}/batches/new/")
    with requester.expect_navigation():
        requester.get_by_role("link", name=kind).click()
    press(requester, "See the cost")
    press(requester, "Launch")
    return requester, steps.joined(site, steps.invitation(requester), name, **options)


def test_a_draft_is_corrected_by_keyboard(site, assert_accessible):
    requester, page = launched(site, "correcting", "Correct a draft")
    steps.listen(page)
    marked = page.locator(".backdrop mark", has_text="umber")
    expect(marked).to_have_count(1)
    assert_accessible(page)
    for _ in range(page.locator("#marks button").all_inner_texts().index("umber") + 1):
        page.keyboard.press("Alt+ArrowDown")
    page.keyboard.type("zebra")
    expect(marked).to_have_count(0)
    expect(page.locator("#state")).to_have_text("Draft saved")
    page.reload()
    assert " zebra " in page.input_value("[name=text]")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    follow(requester, "Work", "Review")
    expect(requester.get_by_text("Changed in the draft: umber zebra")).to_be_visible()
    for address in ["batches/new/", "spending/"]:
        requester.goto(f"/projects/correcting/{address}")
        assert_accessible(requester)


def test_doubts_are_settled_on_a_phone_and_by_keyboard(site, assert_accessible):
    requester, page = launched(site, "settling", "Settle a doubt", **PHONE)
    expect(page.locator(".waveform .stretch")).to_be_visible()
    doubt = page.locator(".doubt", has_text="umber")
    doubt.get_by_label("Something else").tap()
    page.keyboard.type("route 66")
    expect(page.locator("#state")).to_have_text("Draft saved")
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.reload()
    expect(page.locator(".waveform .stretch")).to_be_visible()
    expect(doubt.get_by_role("textbox")).to_have_value("route 66")
    for _ in range(page.locator(".doubt").count() - 1):
        page.keyboard.press("1")
    expect(page.locator("#send")).to_be_focused()
    for button in page.get_by_role("button", name="Listen").all():
        button.tap()
        page.wait_for_function("() => document.querySelector('audio').paused")
    page.wait_for_function(steps.HEARD)
    press(page, "Submit and stop")
    follow(requester, "Work", "Review")
    expect(requester.locator(".case .as-typed")).to_contain_text(" route 66 ")
