import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import TEXTS, follow, press

TEXT = "[name=text]"
NO_AUTOPLAY = "HTMLMediaElement.prototype.play = () => Promise.reject(new Error('not allowed'));"
NOTE_SEEKS = """audio => {
  window.sought = [];
  audio.addEventListener("seeking", () => sought.push(audio.currentTime / audio.duration));
}"""


@pytest.fixture
def crowd(site, request):
    """A requester's page, and a transcriber's at their first clip."""
    requester = site.new_project(request.node.name[:60])
    follow(requester, "Settings", "Workbench and budget")
    requester.fill("[name=glossary]", "Okonkwo: the host")
    requester.fill("[name=letters]", "ñé")
    press(requester, "Save")
    steps.upload(requester)
    steps.launch(requester, assignments_per_hit=1)
    return requester, steps.joined(site, steps.invitation(requester), request.node.name[:60])


def sound(page, name):
    return page.locator("audio").evaluate(f"audio => audio.{name}")


def test_the_player_and_the_aids_work_while_typing(crowd, assert_accessible):
    _, page = crowd
    assert_accessible(page)
    page.keyboard.type("Ma")
    page.keyboard.press("F2")
    page.keyboard.press("Shift+PageDown")
    assert sound(page, "playbackRate") == 0.75
    if not sound(page, "paused"):
        page.keyboard.press("Escape")
    assert sound(page, "paused")

    box = page.locator(".waveform").bounding_box()
    page.wait_for_function("() => document.querySelector('audio').readyState === 4")
    page.locator("audio").evaluate(NOTE_SEEKS)
    page.locator(".waveform").click(position={"x": box["width"] * 0.6, "y": 20})
    page.wait_for_function("() => sought.some((share) => Math.abs(share - 0.6) < 0.05)")
    expect(page.get_by_role("button", name="Loop")).to_have_attribute("aria-pressed", "true")

    for key in ["F8", "ArrowLeft", "ArrowLeft", "Enter"]:
        page.keyboard.press(key)
    page.keyboard.type("ana")
    page.get_by_role("button", name="[inaudible]").click()
    page.get_by_role("button", name="Okonkwo").click()
    expect(page.locator(TEXT)).to_have_value("Mañana [inaudible] Okonkwo ")
    page.keyboard.type("cook, ok")
    expect(page.locator("#completions")).to_have_text("Okonkwo")
    page.keyboard.press("Tab")
    expect(page.locator(TEXT)).to_have_value("Mañana [inaudible] Okonkwo cook, Okonkwo")
    page.keyboard.press("Tab")
    expect(page.locator(TEXT)).not_to_be_focused()

    # An input method takes this Enter to choose its word.
    steps.listen(page)
    for question in page.locator("#answer fieldset").all():
        question.locator("input").first.check()
    page.focus(TEXT)
    first_clip = page.url
    for ending in [{"isComposing": True}, {"keyCode": 229}]:
        page.dispatch_event(TEXT, "keydown", {"key": "Enter", **ending})
        expect(page.locator(TEXT)).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert page.url != first_clip

    press(page, "Español")
    expect(page.get_by_role("button", name="Enviar y seguir")).to_be_visible()
    assert_accessible(page)
    with page.expect_navigation():
        page.keyboard.press("F9")
    follow(page, "Ganancias")
    expect(page.get_by_text("Mañana [inaudible] Okonkwo")).to_have_count(1)


def test_a_draft_outlasts_a_reload_an_outage_and_a_change_of_device(site, crowd):
    _, page = crowd
    steps.listen(page)
    page.keyboard.type("The first words")
    page.reload()
    expect(page.locator(TEXT)).to_have_value("The first words")
    page.check("[name=difficulty][value='2']")
    expect(page.locator("#state")).to_have_text("Draft saved")
    page.wait_for_function("() => !localStorage.getItem(document.forms.answer.dataset.draft)")

    phone = site.page(viewport={"width": 375, "height": 700})
    phone.context.add_cookies(page.context.cookies())
    phone.goto(page.url)
    page.close()
    expect(phone.locator(TEXT)).to_have_value("The first words")
    expect(phone.locator("[name=difficulty][value='2']")).to_be_checked()
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375

    phone.keyboard.press("Escape")
    steps.listen(phone)
    phone.context.set_offline(True)
    phone.keyboard.type(" and more")
    for key in ["Enter", "2", "3", "1", "Enter"]:
        phone.keyboard.press(key)
    expect(phone.locator("#state")).to_contain_text("will be sent")
    with phone.expect_navigation():
        phone.context.set_offline(False)
    expect(phone.locator(TEXT)).to_have_value("")
    follow(phone, "Earnings")
    expect(phone.get_by_text("The first words and more")).to_have_count(1)


def test_a_rejection_is_appealed_reversed_and_paid(crowd, assert_accessible):
    requester, page = crowd
    page.add_init_script(NO_AUTOPLAY)  # From the next clip on.
    steps.answer(page, TEXTS[0])
    expect(page.locator(".waveform")).to_be_visible()
    for key in ["x", "Enter", "1", "1", "1", "1", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#state")).to_contain_text("not heard")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    follow(requester, "Work", "Review")
    suspect = requester.locator(".case").first
    expect(suspect).to_contain_text("Not listened to")
    assert_accessible(requester)
    suspect.get_by_role("button", name="Reject").click()
    expect(requester.locator("#reason")).to_be_focused()
    requester.keyboard.type("Only one letter.")
    press(requester, "Reject ticked")
    requester.check("#all")
    press(requester, "Approve ticked")
    expect(requester.get_by_text("1 answer was approved")).to_be_visible()

    follow(page, "Earnings")
    expect(page.get_by_text("Only one letter.")).to_be_visible()
    page.get_by_text("Appeal", exact=True).click()
    assert_accessible(page)
    page.fill("textarea", "My sound was off.")
    press(page, "Send the appeal")
    requester.goto(f"{requester.url}?show=appeals")
    expect(requester.get_by_text("My sound was off.")).to_be_visible()
    press(requester, "Reverse and pay")

    follow(requester, "Pay")
    press(requester, "Make a payout")
    with requester.expect_download() as download:
        requester.get_by_role("link", name="Download").click()
    assert ",0.10," in download.value.path().read_text(encoding="utf-8-sig")


def test_a_rival_word_is_one_key_away_and_the_recording_reads_whole(site, assert_accessible):
    requester = site.new_project("Corrections")
    steps.upload(requester)
    steps.launch(requester, assignments_per_hit=2)
    link = steps.invitation(requester)
    rest = TEXTS[0].split()[1:]
    for name, word in [("one", "Zorblat"), ("other", "Zorblad")]:
        steps.answer(steps.joined(site, link, name), " ".join([word, *rest]))
    follow(requester, "Work", "Batch 1")
    expect(requester.get_by_text("1 fused clip")).to_be_visible(timeout=180_000)

    follow(requester, "Transcripts", "Correct")
    standing = requester.input_value(TEXT).split()[0]
    rival = {"Zorblat": "Zorblad", "Zorblad": "Zorblat"}[standing]
    expect(requester.locator("#rivals button").nth(1)).to_contain_text(rival)
    assert_accessible(requester)
    requester.keyboard.press("2")
    expect(requester.locator(TEXT)).to_have_value(" ".join([rival, *rest]))
    with requester.expect_navigation():
        requester.keyboard.press("Enter")
    expect(requester.get_by_text("Every clip has been corrected")).to_be_visible()

    follow(requester, "Clips", "three-sentences-0001", "three-sentences")
    expect(requester.locator(".clip").first).to_contain_text(rival)
    expect(requester.locator(".clip").first).to_have_attribute("data-basis", "checked")
