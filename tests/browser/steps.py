"""What people do on the site, step by step, for the tests to put together."""

from playwright.sync_api import expect

from testkit.site import RECORDING, SENTENCES

TEXTS = [row["text"] for row in SENTENCES]
HEARD = "() => document.querySelector('[name=listened]').value > 0.9"


def follow(page, *names):
    for name in names:
        with page.expect_navigation():
            page.get_by_role("link", name=name, exact=True).first.click()


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def upload(page, files=(RECORDING,)):
    follow(page, "Audio")
    page.set_input_files("#files", files)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#live .badge", has_text="Ready")).to_have_count(
        len(files), timeout=120_000
    )


def launch(page, scatter="", **fields):
    follow(page, "Launch a batch")
    page.select_option("[name=scatter]", scatter)
    for name, value in fields.items():
        page.fill(f"[name={name}]", str(value))
    press(page, "See the cost")
    press(page, "Launch")
    assert "#" not in page.url


def invitation(page):
    follow(page, "Crowd", "Invitations")
    press(page, "Make a link")
    return page.locator(".invitation input").first.input_value()


def start_work(page):
    page.check("[name=native_language][value=en]")
    page.check("[name=experienced][value=no]")
    with page.expect_navigation():
        page.click("main button.primary")
    expect(page.locator(".waveform")).to_be_visible()


def joined(site, link, name, **options):
    page = site.page(**options)
    site.sign_up(page, link, name)
    start_work(page)
    return page


def listen(page):
    """To the end of the clip, which plays by itself; faster than a person could."""
    expect(page.locator(".waveform")).to_be_visible()
    page.locator("audio").evaluate("audio => { audio.playbackRate = 8; }")
    page.wait_for_function(HEARD)


def answer(page, text):
    """By keyboard alone."""
    listen(page)
    page.keyboard.insert_text(text)
    for key in ["Enter", "2", "1", "3", "1"]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
