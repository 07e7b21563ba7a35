from playwright.sync_api import expect

from tests.browser import steps
from tests.browser.steps import TEXTS, follow, press

PID = "5f00aa11bb22cc33dd44ee55"


def test_a_stranger_from_prolific_consents_works_and_gets_the_code(site, assert_accessible):
    requester = site.new_project("Recruiting")
    steps.upload(requester)
    steps.launch(requester, scatter="off")
    follow(requester, "Crowd", "Public links")
    requester.locator("summary", has_text="New link").click()
    requester.locator("main .menu").get_by_role("link", name="Prolific").click()
    requester.fill("[name=clips_per_visit]", "2")
    requester.fill("[name=completion_code]", "C0DE42")
    assert_accessible(requester)
    press(requester, "Save")
    address = requester.locator("main input[readonly]").input_value()

    page = site.page(viewport={"width": 375, "height": 700})
    page.goto(address.replace("{{%PROLIFIC_PID%}}", PID))
    assert_accessible(page)
    page.get_by_label("I have read this and agree").check()
    press(page, "Begin")
    steps.start_work(page)
    for text in TEXTS[:2]:
        assert "C0DE42" not in page.content()
        steps.answer(page, text)
    expect(page.get_by_label("Your completion code")).to_have_value("C0DE42")
    back = "https://app.prolific.com/submissions/complete?cc=C0DE42"
    expect(page.get_by_role("link", name="Go back")).to_have_attribute("href", back)
    assert_accessible(page)

    follow(requester, "Transcribers", PID)
    expect(requester.get_by_text("Prolific ·")).to_be_visible()
    assert_accessible(requester)
