from playwright.sync_api import expect

from crowdscribe.apps.demo.recordings import MATERIAL
from tests.browser.steps import follow, press, upload


def test_a_visit_is_uploaded_and_its_speakers_heard_named_and_merged(site, assert_accessible):
    page = site.new_project("Visits")
    upload(page, [MATERIAL / "synthetic-visit.opus"])
    follow(page, "2 speakers")
    page.wait_for_function("() => document.querySelector('audio').duration > 4")
    page.get_by_label("Name or role").first.fill("Doctor")
    press(page, "Save")
    expect(page.locator(".speakers h2")).to_have_text(["Doctor", "Speaker 2 Not named"])
    page.get_by_text("Merge with another speaker").last.click()
    assert_accessible(page)
    page.get_by_label("Same person as").last.select_option(label="Doctor")
    press(page, "Merge")
    expect(page.locator(".speakers h2")).to_have_text(["Doctor"])
