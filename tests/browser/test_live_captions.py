"""A host, three typists and a viewer, each in a browser of their own."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 760}}
CLOCK_AN_HOUR_BEHIND = "const now = Date.now; Date.now = () => now() - 3600e3;"
COUNT_SOUND = """
    let played = 0;
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (at) {
        document.documentElement.dataset.played = ++played;
        start.call(this, at);
    };
"""
# While `unplugged`, whatever a page sends is lost without its knowing.
FAULTY_LINK = """
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        window.link = this;
        if (!window.unplugged) send.call(this, data);
    };
"""
UNTOUCHED_FOR_LONG = """
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        send.call(this, data.replace(/"ago":(?!0})[^}]+/, '"ago":241'));
    };
"""
TO_ANOTHER_ROLE = """
    window.WebSocket = class extends WebSocket {
        constructor() { super("ws://ADDRESS/live/socket"); }
    };
"""


def new_event(site, project, sound):
    host = site.new_project(project)
    host.on("dialog", lambda dialog: dialog.accept())
    host.goto(host.url + "events/")
    host.get_by_role("link", name="New event").click()
    host.fill("[name=name]", "Opening <b>talk</b>")
    host.check(f"[name=sound][value={sound}]")
    # Nothing is fixed until the end, so a slow machine cannot make a word miss its turn.
    host.get_by_text("How the typing is combined").click()
    host.fill("[name=chunk]", "600")
    host.get_by_role("button", name="Create the event").click()
    return host


def join(page, host, name, script=""):
    page.add_init_script(script)
    page.goto(host.input_value("#link-type"))
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Join as a typist").click()
    expect(page.get_by_text("has not started yet")).to_be_visible()
    return page


def test_three_typists_caption_an_event_for_a_viewer(site, assert_accessible):
    host = new_event(site, "Captioned", "none")
    ann = join(site.page(), host, "Ann")
    ben = join(site.page(), host, "Ben", CLOCK_AN_HOUR_BEHIND)
    cat = join(site.page(), host, "Cat", FAULTY_LINK)
    viewer, overlay = site.page(**PHONE), site.page()
    viewer.goto(host.input_value("#link-watch"))
    overlay.goto(host.input_value("#link-overlay"))
    host.get_by_role("button", name="Start the event").click()
    for typist in (ann, ben, cat):
        expect(typist.locator("#typing")).to_be_focused()

    cat.evaluate("window.unplugged = true")
    spoken = "welcome to the annual meeting of our garden society and thank you for coming"
    for place, word in enumerate(spoken.split()):
        for typist, words in ((ann, range(6)), (ben, range(3, 11)), (cat, range(8, 14))):
            if place in words:
                typist.keyboard.insert_text(f"{word} ")
        viewer.wait_for_timeout(250)
    spoken = spoken.capitalize()
    expect(cat.locator("#sent .unsaved")).to_have_count(6)
    cat.evaluate("window.unplugged = false; window.link.close()")
    expect(cat.locator("#sent .unsaved")).to_have_count(0)

    for page in (viewer, overlay, host):
        expect(page.locator("#captions")).to_have_text(spoken)
    expect(host.locator("#crew tbody .number")).to_have_text(["6", "8", "6"])
    expect(host.locator("#viewers")).to_have_text("2")
    expect(viewer.locator(".fixed")).to_have_count(0)
    expect(ann.locator("#cue")).to_contain_text(re.compile("Your turn|then rest"))
    assert overlay.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"

    size = "parseFloat(getComputedStyle(document.getElementById('captions')).fontSize)"
    before = viewer.evaluate(size)
    viewer.get_by_label("Larger text").click()
    viewer.get_by_label("Contrast").select_option("yellow")
    viewer.reload()
    expect(viewer.locator("#captions")).to_have_text(spoken)
    assert viewer.evaluate(size) > before
    assert viewer.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for page in (host, ann, viewer):
        assert_accessible(page)

    host.get_by_role("button", name="End the event").click()
    expect(ann.get_by_text("Thank you for typing")).to_be_visible()
    expect(viewer.get_by_role("log")).to_have_text(spoken)
    expect(viewer.locator(".provisional")).to_have_count(0)
    expect(host.get_by_text("Aligned as a whole")).to_be_visible()
    assert_accessible(host)
    text = host.request.get(host.url + "captions.txt").text()
    assert text.split() == spoken.split()
    typed = host.request.get(host.url + "captions.tsv").text()
    times = {
        (who, word): float(at) for who, at, word in re.findall(r"(\w+)\t([\d.]+)\t(\w+)", typed)
    }
    assert abs(times["Ben", "meeting"] - times["Ann", "meeting"]) < 20
    assert 0 < times["Ben", "annual"] < times["Ben", "thank"]

    host.click("#revoke-viewers")
    expect(viewer.get_by_text("has been revoked")).to_be_visible()


def test_typists_hear_the_hosts_microphone(site):
    host = new_event(site, "Heard", "microphone")
    typist = join(site.page(), host, "Dee", COUNT_SOUND)
    typist.get_by_role("button", name="Turn the sound on").click()
    host.get_by_role("button", name="Start the event").click()
    expect(typist.locator("html")).to_have_attribute("data-played", re.compile(r"\d\d"))
    expect(host.locator("#recogniser")).to_have_text("Listening")
    host.get_by_role("button", name="Microphone").click()
    expect(host.get_by_text("the typists hear nothing")).to_be_visible()
    typist.get_by_role("textbox").press_sequentially("nincompoops ")
    expect(host.locator("#captions")).to_contain_text("incompoops")
    host.get_by_role("button", name="Remove").click()
    expect(typist.get_by_text("has removed you")).to_be_visible()
    expect(host.locator("#captions")).not_to_contain_text("incompoops")
    old_link = host.input_value("#link-type")
    host.click("#revoke-typists")
    expect(host.locator("#link-type")).not_to_have_value(old_link)
    host.context.clear_cookies(name="sessionid")
    host.click("#revoke-typists")
    expect(host.get_by_text("You have been signed out")).to_be_visible()


SCRIPT = (
    "Good morning, and welcome to our speaker, ~Shivon. She runs ~cooper ~netties for 25 schools. "
    "Thank you, Shivon, for coming."
)


@pytest.fixture
def scripted_page(site):
    """Opens pages whose sockets go to a `live` role with a scripted listener."""
    command = [sys.executable, "-m", "testkit.scripted_listener"]
    environment = site.environment | {"SCRIPT": SCRIPT}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as live:
        address = re.search(r"[\d.]+:\d+", live.stderr.readline())[0]

        def page(**options):
            opened = site.page(bypass_csp=True, **options)
            opened.add_init_script(TO_ANOTHER_ROLE.replace("ADDRESS", address))
            return opened

        yield page
        live.kill()


def test_typists_mend_the_machine_by_keyboard_and_by_touch(site, scripted_page, assert_accessible):
    admin = site.new_project("Mended")
    host = scripted_page(storage_state=admin.context.storage_state())
    host.on("dialog", lambda dialog: dialog.accept())
    host.goto(admin.url + "events/new/")
    host.fill("[name=name]", "Open day")
    host.get_by_label("Keep the sound").check()
    host.get_by_role("button", name="Create the event").click()
    expect(host.get_by_text("The event needs no typists")).to_be_visible()
    viewer, overlay = scripted_page(**PHONE), scripted_page()
    viewer.goto(host.input_value("#link-watch"))
    overlay.goto(host.input_value("#link-overlay"))
    ann = join(scripted_page(), host, "Ann")
    ben = join(
        scripted_page(has_touch=True, is_mobile=True, **PHONE), host, "Ben", UNTOUCHED_FOR_LONG
    )
    host.get_by_role("button", name="Start the event").click()
    expect(viewer.locator(".fixed")).to_have_text(text := SCRIPT.replace("~", ""))
    expect(viewer.get_by_text("being recorded")).to_be_visible()

    expect(host.get_by_role("row", name="Ann")).to_contain_text("Reading")
    expect(ann.get_by_text("even with nothing to mend")).to_be_visible()
    expect(ann.get_by_text("Are you still there?")).to_be_hidden()
    expect(ann.locator(".doubtful")).to_have_text(["Shivon.", "cooper", "netties"])
    for _ in range(3):
        ann.keyboard.press("ArrowUp")
    ann.keyboard.type("Siobhan\n")
    expect(ben.get_by_text("Are you still there?")).to_be_visible()
    for word in ("cooper", "netties"):
        ben.get_by_role("option", name=word).tap()
    expect(ben.get_by_text("Are you still there?")).to_be_hidden()
    expect(ben.get_by_label("What was said")).to_have_value("cooper netties")
    for page in (ann, ben):
        assert_accessible(page)
    assert ben.evaluate("document.documentElement.scrollWidth <= innerWidth")
    ben.keyboard.insert_text("<b>Kubernetes</b>")
    ben.get_by_role("button", name="Send").tap()
    text = text.replace("Shivon", "Siobhan")
    for page in (viewer, overlay, host):
        mended = text.replace("cooper netties", "<b>Kubernetes</b>")
        expect(page.locator("#captions")).to_have_text(mended)
    expect(ann.locator(".doubtful")).to_have_count(0)
    expect(host.locator("#mended li").last).to_have_text("Shivon. Siobhan Ann")

    host.get_by_role("row", name="Ben").get_by_role("button", name="Remove").click()
    expect(ben.get_by_text("has removed you")).to_be_visible()
    expect(viewer.locator("#captions")).to_have_text(text)
    expect(host.get_by_text("No new guest can join")).to_be_visible()
    assert_accessible(host)
    host.get_by_label("What they do").select_option("turns")
    expect(ann.locator("#typing")).to_be_focused()
    ann.get_by_role("button", name="Mend").click()
    expect(host.get_by_role("row", name="Ann")).to_contain_text(re.compile("Mending|Reading"))
    for key in ("ArrowLeft", "Shift+ArrowLeft"):
        ann.keyboard.press(key)
    ann.keyboard.type("very much\n")
    expect(viewer.locator("#captions")).to_contain_text("very much")

    host.get_by_role("button", name="End the event").click()
    expect(viewer.get_by_text("These are the finished captions")).to_be_visible()
    expect(viewer.locator("#captions span")).to_have_count(0)
    lines = viewer.locator("#captions p").all_inner_texts()
    assert " ".join(lines) == text.replace("for coming", "very much")
    expect(host.get_by_text("Aligned as a whole")).to_be_visible()
