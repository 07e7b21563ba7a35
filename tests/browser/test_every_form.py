"""What pages.js and the base styles do for every form."""

from playwright.sync_api import expect


def test_a_second_click_is_not_sent_and_a_refusal_stays_in_sight(site):
    page = site.admin_page()
    page.set_viewport_size({"width": 375, "height": 300})
    page.goto("/tokens/")
    page.fill("[name=name]", "clicked twice")
    with page.expect_navigation():
        stopped = page.evaluate(
            """() => {
              const stopped = [];
              addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
              for (const _ of [1, 2]) document.querySelector("form.card button").click();
              return stopped;
            }"""
        )
    assert stopped == [False, True]
    page.fill("[name=name]", "clicked twice")
    with page.expect_navigation():
        page.click("form.card button")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(page.get_by_role("heading", level=1)).not_to_be_in_viewport()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
