"""The editor for a whole recording. Its drafts and speakers are made up."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.steps import TEXTS, follow, press

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
LIT = """name => [...CSS.highlights.get(name)].map(
  (range) => range.startContainer.data?.slice(range.startOffset, range.endOffset))"""
# A word is lit for a moment only, which a busy machine may pass over.
SPOKEN_UP_TO = """word => [...CSS.highlights.get("spoken")].some(({ endContainer, endOffset }) => {
  const soFar = new Range();
  soFar.setStart(document.querySelector(".words"), 0);
  soFar.setEnd(endContainer, endOffset);
  return soFar.toString().includes(word);
})"""
SELECT = """(box, [word, whole]) => {
  const text = box.firstChild, at = text.data.indexOf(word);
  box.focus();
  getSelection().setBaseAndExtent(text, at, text, at + (whole ? word.length : 0));
  const { x, y, height } = getSelection().getRangeAt(0).getBoundingClientRect();
  return [x + 8, y + height / 2];
}"""


@pytest.fixture(scope="module")
def addresses(running_site):
    running_site.new_project("editing")
    repeats = dict.fromkeys(["keys", "two", "offline", "reading", "phone"], 1)
    adding = ["testkit.inside_site", "testkit.long_recording:add_conversations"]
    made = subprocess.check_output(
        [sys.executable, "-m", *adding, json.dumps(["editing", repeats])],
        env=running_site.environment,
    )
    pairs = zip(repeats, json.loads(made), strict=True)
    return {name: f"/projects/editing/recordings/{pk}/read/" for name, pk in pairs}


@pytest.fixture
def opened(site, addresses):
    def open_editor(name, **options):
        page = site.page(storage_state=site.admin_page().context.storage_state(), **options)
        page.goto(addresses[name])
        return page

    return open_editor


def clips(page):
    return page.locator(".words")


def put_caret(page, clip, word, whole=False):
    return clips(page).nth(clip).evaluate(SELECT, [word, whole])


def type_over(page, clip, word, new):
    put_caret(page, clip, word, whole=True)
    page.keyboard.type(new)


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def lit(page, name, *words):
    page.wait_for_function(
        f"([name, words]) => ({LIT})(name).join() === words", arg=[name, ",".join(words)]
    )


def sound(page, name):
    return page.locator("#sound").evaluate(f"audio => audio.{name}")


def test_a_sitting_by_keyboard(opened, assert_accessible):
    page = opened("keys")
    lit(page, "doubt", "worked", "brought", "widow")
    expect(page.locator("#sound")).to_have_attribute("src", "../sound/")
    page.mouse.click(*put_caret(page, 1, "bread"))
    page.wait_for_function("() => sound.paused && sound.played.length")
    lit(page, "cued", "bread")
    keys(page, "Shift+PageUp", "Escape")
    page.wait_for_function(SPOKEN_UP_TO, arg="green")
    page.evaluate("addEventListener('keydown', () => (window.pausedAt = sound.currentTime), true)")
    keys(page, "Escape")
    assert 0 < page.evaluate("pausedAt") - sound(page, "currentTime") < 1.01
    assert sound(page, "playbackRate") == 1.25

    put_caret(page, 0, "The")
    keys(page, "Alt+ArrowDown")
    expect(page.locator("#rivals button").nth(1)).to_contain_text("walked")
    assert_accessible(page)
    keys(page, "2", "Enter")
    type_over(page, 1, "brought", "bought")
    saved(page)
    expect(clips(page)).to_have_text([*TEXTS[:2], re.compile("widow")])
    expect(page.locator("#figures")).to_contain_text("checked 1 of 3")

    put_caret(page, 1, "and a bag")
    keys(page, "Control+Enter")
    expect(clips(page).nth(2)).to_have_text("and a bag of green apples.")
    keys(page, "F2")
    page.get_by_label("Speaker", exact=True).fill("Patient")
    keys(page, "Enter")
    expect(page.locator(".turn").last).to_contain_text("and a bag")
    keys(page, "Control+j")
    expect(clips(page)).to_have_count(3)
    keys(page, "Control+f")
    page.get_by_label("Whole project").uncheck()
    page.get_by_label("Find", exact=True).fill("widow")
    page.get_by_label("Replace with").fill("window")
    page.get_by_role("button", name="Replace all").click()
    expect(clips(page).last).to_have_text(f"and a bag of green apples. {TEXTS[2]}")

    page.reload()
    keys(page, *["Control+z"] * 7)
    lit(page, "doubt", "worked", "brought", "widow")
    expect(page.locator("#figures")).to_contain_text("No person has checked it")
    keys(page, *["Control+y"] * 4)
    expect(clips(page)).to_have_count(4)
    expect(clips(page).first).to_have_text(TEXTS[0])


def test_two_people_at_once(opened):
    ana, ben = opened("two"), opened("two")
    put_caret(ben, 0, "river")
    type_over(ana, 0, "children", "two small boys")
    expect(clips(ben).first).to_contain_text("two small boys")
    ben.keyboard.type("wide ")  # His caret has stayed at its word.
    expect(clips(ana).first).to_contain_text("boys worked to the wide river")

    ben.context.set_offline(True)
    type_over(ben, 1, "brought", "baked")
    type_over(ben, 2, "house", "room")
    type_over(ana, 1, "brought", "bought")
    put_caret(ana, 2, "before")
    keys(ana, "Control+Enter")
    expect(clips(ana)).to_have_count(4)
    ben.context.set_offline(False)
    expect(ben.locator(".theirs")).to_have_text(TEXTS[1])
    expect(ben.locator("#saved")).to_contain_text("Not saved")
    expect(clips(ana).last).to_have_text("before you leave the room.")
    expect(clips(ana).nth(1)).to_have_text(TEXTS[1])
    ben.get_by_role("button", name="Keep mine").click()
    expect(clips(ana).nth(1)).to_contain_text("We baked fresh")
    expect(clips(ben)).to_have_text(clips(ana).all_text_contents())


def test_typing_outlasts_a_lost_network_and_a_closed_tab(opened):
    page = opened("offline")
    context, address = page.context, page.url
    context.set_offline(True)
    type_over(page, 0, "worked", "walked 😀 <b>")
    expect(page.locator("#saved")).to_contain_text("no connection")
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(address)
    expect(clips(opened("offline")).first).to_contain_text("walked 😀 <b> to")
    saved(page)
    assert not [key for key in page.evaluate("Object.keys(localStorage)") if "editor:" in key]
    put_caret(page, 0, "river")
    keys(page, "Control+Enter")
    page.keyboard.type("wide ")  # before the site has answered
    expect(clips(page).nth(1)).to_have_text("wide river early in the morning.")


def test_a_researcher_listens_and_cannot_type(site, opened):
    requester = opened("reading")
    address = requester.url
    follow(requester, "Crowd", "Invitations")
    requester.select_option("[name=role]", "researcher")
    press(requester, "Make a link")
    page = site.page()
    site.sign_up(page, requester.locator(".invitation input").first.input_value(), "reader")
    page.goto(address)
    expect(page.locator("#sound")).to_have_attribute("src", "../sound/")
    keys(page, "Alt+ArrowDown", "2", "x", "Control+Enter", "Escape")
    page.wait_for_function(SPOKEN_UP_TO, arg="river")
    lit(page, "doubt", "worked", "brought", "widow")
    expect(page.get_by_role("button", name="Split")).to_have_count(0)


def test_on_a_phone_and_from_right_to_left(opened, assert_accessible):
    page = opened("phone", **PHONE)
    clips(page).last.tap()
    keys(page, "Control+a")
    page.keyboard.insert_text("אנא סגרו את החלון לפני שאתם יוצאים")
    saved(page)
    assert put_caret(page, 2, "נא")[0] > put_caret(page, 2, "החלון")[0]
    page.get_by_role("button", name="Split").tap()
    expect(clips(page).last).to_have_text("החלון לפני שאתם יוצאים")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)

    put_caret(page, 0, "children", whole=True)
    page.get_by_role("button", name="Hide", exact=True).tap()
    page.get_by_role("button", name="Hide it").tap()
    expect(clips(page).first).to_contain_text("The [name]")

    wave = page.locator("#wave").bounding_box()
    for seconds, act in [(3.34, page.mouse.down), (3.9, page.mouse.up)]:
        length = float(page.locator("#position").get_attribute("max"))
        page.mouse.move(wave["x"] + wave["width"] * seconds / length, wave["y"] + 9, steps=3)
        act()
    page.get_by_role("button", name="Retime").tap()
    expect(page.locator("#retiming-end")).to_have_value(re.compile(r"3\.[89]"))
    page.get_by_role("button", name="Cancel").tap()

    clips(page).nth(1).tap()
    press(page, "Send to the crowd")
    press(page, "See the cost")
    expect(page.locator("#cost")).to_contain_text("1 clip")


def test_a_recordings_links_all_fit_in_its_row(opened):
    page = opened("reading")
    follow(page, "Audio")
    table = page.get_by_role("region", name="Recordings")
    for width in (1000, 700, 390):
        page.set_viewport_size({"width": width, "height": 700})
        assert table.evaluate("one => one.scrollWidth - one.clientWidth") == 0, width
