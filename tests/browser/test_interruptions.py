"""The workbench when the connection, the sound or the sign-in fails."""

import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.conftest import PASSWORD
from tests.browser.steps import follow, press

TEXT = "[name=text]"


@pytest.fixture
def typist(site, request):
    """A transcriber's page at their first clip, and the name of their account."""
    name = request.node.name[:60]
    requester = site.new_project(name)
    steps.upload(requester)
    steps.launch(requester, assignments_per_hit=2)
    return steps.joined(site, steps.invitation(requester), name), name


def fill_in(page, text):
    steps.listen(page)
    page.fill(TEXT, text)
    for question in page.locator("#answer fieldset").all():
        question.locator("input").first.check()


def saved(page):
    page.wait_for_function("() => !localStorage.getItem(document.forms.answer.dataset.draft)")


def test_what_is_on_the_screen_is_stored_after_an_outage(typist):
    page, _ = typist
    fill_in(page, "sent while ofline")
    page.context.set_offline(True)
    page.click("#send")
    expect(page.locator("#state")).to_contain_text("will be sent")
    page.fill(TEXT, "sent while offline")
    with page.expect_navigation():
        page.context.set_offline(False)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    fill_in(page, "its reply was lsot")
    page.route(page.url, lose_the_reply)
    page.click("#send")
    expect(page.locator("#state")).to_contain_text("will be sent")
    page.fill(TEXT, "its reply was lost")
    with page.expect_navigation():
        page.unroute(page.url)
    follow(page, "Earnings")
    expect(page.locator(".as-typed")).to_have_text(["its reply was lost", "sent while offline"])


def test_a_busy_site_keeps_the_typing_and_opens_the_next_clip_when_it_can(
    typist, assert_accessible
):
    page, _ = typist
    clip, lobby, refused = page.url, page.url.rsplit("/", 2)[0] + "/", []

    def refuse(route):
        refused.append(route.request.url)
        route.fulfill(status=503, json={"busy": True})

    page.route("**/draft/", refuse)
    page.fill(TEXT, "typed in a rush")
    expect(page.locator("#state")).to_contain_text("The site is busy")
    page.route(lobby, refuse, times=1)
    page.add_init_script("{ const wait = setTimeout; setTimeout = (go, ms) => wait(go, ms / 9); }")
    page.route(lobby, lambda route: (assert_accessible(page), route.fallback()), times=1)
    page.goto(f"{lobby}?wait=")
    page.wait_for_url(clip)
    expect(page.locator(TEXT)).to_have_value("typed in a rush")
    assert lobby in refused


def test_a_phone_left_open_takes_up_the_newer_typing(site, typist):
    laptop, _ = typist
    phone = site.page(viewport={"width": 375, "height": 700})
    phone.context.add_cookies(laptop.context.cookies())
    phone.add_init_script("{ const now = Date.now; Date.now = () => now() + 3_600_000; }")
    phone.goto(laptop.url)
    phone.fill(TEXT, "begun on the phone")
    saved(phone)
    laptop.reload()
    laptop.fill(TEXT, "finished on the laptop")
    saved(laptop)
    phone.evaluate("dispatchEvent(new Event('focus'))")
    expect(phone.locator(TEXT)).to_have_value("finished on the laptop")
    laptop.reload()
    expect(laptop.locator(TEXT)).to_have_value("finished on the laptop")


def test_a_failed_sound_and_a_lost_sign_in_each_show_a_way_on(typist, assert_accessible):
    page, name = typist
    page.route("**/audio/?*", lambda route: route.abort())
    page.reload()
    expect(page.locator(".trouble")).to_contain_text("no connection")
    assert_accessible(page)
    page.unroute("**/audio/?*")
    page.get_by_role("button", name="Play").click()
    steps.listen(page)  # The notice goes at the click, before the sound has come.
    expect(page.locator(".trouble")).to_be_hidden()

    page.context.clear_cookies(name="sessionid")
    fill_in(page, "typed while signed out")
    page.click("#send")
    expect(page.locator("#state")).to_contain_text("signed out")
    follow(page, "Sign in again")
    page.fill("[name=username]", name)
    page.fill("[name=password]", PASSWORD)
    press(page, "Sign in")
    expect(page.locator(TEXT)).to_have_value("typed while signed out")
    press(page, "Submit and stop")
    expect(page.get_by_role("link", name="See your answer")).to_be_visible()
