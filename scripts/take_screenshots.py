"""Follows docs/first-transcript.md on a real `crowdscribe serve --demo`, and saves the pictures.

Run `python -m scripts.take_screenshots` after `make benchmark-tools`. It needs Chromium, and
downloads the default model.
"""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, expect, sync_playwright

from testkit.deployment import ROOT, Site
from testkit.services import HOST

PICTURES = ROOT / "docs" / "pictures"
RECORDING = ROOT / "tests" / "recordings" / "three-sentences.opus"
WIDTH = 1000
PATIENCE_MS = 600_000  # The demo's experiment is computed meanwhile.
TYPED = {  # Simulated, with the slips that people make.
    "ana": [
        "The children walked to the river early in the morning.",
        "We bought fresh bread and a bag of green apple.",
        "Please close the window before you leave the house.",
    ],
    "ben": [
        "The children walk to the river early in the morning.",
        "We brought fresh bread and a bag of green apples.",
        "Please close the window before you leave the house.",
    ],
    "cho": [
        "the children walked to the river in the morning",
        "we bought fresh bread and bag of green apples",
        "please close the windows before you leave the house",
    ],
}


class DemoSite(Site):
    def __init__(self, folder: str) -> None:
        super().__init__(folder, {"CROWDSCRIBE_DRAFTING_MODEL": ""})
        self.role = "serve --demo"

    def open_in(self, browser: Browser) -> Page:
        """A page that shares no cookies with the others."""
        page = browser.new_page(
            base_url=f"http://{HOST}:{self.port}", viewport={"width": WIDTH, "height": 700}
        )
        page.set_default_timeout(PATIENCE_MS)
        return page


def follow(page: Page, *names: str) -> None:
    for name in names:
        with page.expect_navigation():
            page.get_by_role("link", name=name, exact=True).first.click()


def press(page: Page, name: str) -> None:
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def submit(page: Page, **fields: str) -> None:
    for name, value in fields.items():
        page.fill(f"[name={name}]", value)
    with page.expect_navigation():
        page.click("main button.primary")


def save(page: Page, path: Path, down_to: str, start_at: str = "body") -> None:
    """The page's full width, between two of its elements."""
    edges = "one => [one.getBoundingClientRect().top, one.getBoundingClientRect().bottom]"
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    top = max(0, page.locator(start_at).first.evaluate(edges)[0] - 12)
    bottom = page.locator(down_to).first.evaluate(edges)[1] + 12
    area = {"x": 0, "y": top, "width": WIDTH, "height": bottom - top}
    page.screenshot(path=path, full_page=True, clip=area)
    shrink(path)


def shrink(path: Path) -> None:
    with Image.open(path) as picture:
        few_colours = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    few_colours.save(path, optimize=True)


def upload_and_launch(page: Page) -> None:
    follow(page, "New project")
    submit(page, name="First steps")
    follow(page, "Upload recordings")
    page.set_input_files("#files", RECORDING)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#live .badge", has_text="Drafted")).to_be_visible()
    save(page, PICTURES / "recordings.png", down_to="#live")
    follow(page, "Edit")
    expect(page.locator("#sound")).to_have_attribute("src", "../sound/")
    page.wait_for_load_state("networkidle")
    save(page, PICTURES / "draft.png", down_to="#transcript")
    follow(page, "Audio")
    follow(page, "Launch a batch")
    press(page, "See the cost")
    save(page, PICTURES / "cost.png", start_at="#cost", down_to="#cost")
    press(page, "Launch")


def transcribe(page: Page, invitation: str, name: str) -> None:
    page.goto(invitation)
    password = "a phrase for pictures only"
    submit(page, username=name, password1=password, password2=password)
    page.check("[name=native_language][value=en]")
    page.check("[name=experienced][value=no]")
    submit(page)
    for text in TYPED[name]:
        page.wait_for_function("() => document.querySelector('[name=listened]').value > 0.9")
        page.keyboard.type(text, delay=20)
        for key in ["Enter", "2", "1", "3", "1"]:
            page.keyboard.press(key)
        if text == TYPED["ana"][0]:
            save(page, PICTURES / "workbench.png", down_to="#send")
        with page.expect_navigation():
            page.keyboard.press("Enter")
    page.close()


def read_and_export(page: Page) -> None:
    follow(page, "Work", "Batch 1")
    expect(page.get_by_text("3 fused clips")).to_be_visible()
    follow(page, "Review")
    page.once("dialog", lambda question: question.accept())
    press(page, "Approve all with no flag")
    expect(page.get_by_role("link", name=re.compile("Approved · [1-9]"))).to_be_visible()
    follow(page, "Pay")
    press(page, "Make a payout")
    follow(page, "Transcripts", "three-sentences-0002")
    save(page, PICTURES / "consensus.png", down_to="section:has(.aligned)")
    follow(page, "Export")
    page.get_by_label("Plain text").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    print(download.value.path().read_text(encoding="utf-8"))


def edit_a_conversation(page: Page, site: Site) -> None:
    """The test recording over and over, with made-up drafts and speakers."""
    (recording,) = site.call(
        "testkit.long_recording:add_conversations", "first-steps", {"Visit": 3}
    )
    page.goto(f"/projects/first-steps/recordings/{recording}/read/")
    expect(page.locator("#sound")).to_have_attribute("src", "../sound/")
    for key in ["Alt+ArrowDown", "2", "Enter", "Alt+ArrowDown"]:
        page.keyboard.press(key)
        page.wait_for_timeout(1500)
    expect(page.locator("#saved")).to_have_text("Saved")
    save(page, PICTURES / "editor.png", start_at="#dock", down_to="#transcript")


def main() -> None:
    expect.set_options(timeout=PATIENCE_MS)
    with TemporaryDirectory() as folder, DemoSite(folder) as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium"),
            args=["--autoplay-policy=no-user-gesture-required", "--mute-audio"],
        )
        page = site.open_in(browser)
        page.goto("/")
        submit(page, username="demo", password=re.findall(r"the password (\S+)", site.logs())[0])
        upload_and_launch(page)
        follow(page, "Crowd", "Invitations")
        press(page, "Make a link")
        invitation = page.locator(".invitation input").first.input_value()
        for name in TYPED:
            transcribe(site.open_in(browser), invitation, name)
        read_and_export(page)
        edit_a_conversation(page, site)

        follow(page, "crowdscribe")
        follow(page, "Demo of research", "Research", "First experiment")
        expect(page.locator("#results tbody th").first).to_contain_text("Baseline")
        save(page, PICTURES / "dashboard.png", down_to="section:has(#results)")


if __name__ == "__main__":
    main()
