"""Every relative link, anchor and picture in the manual leads somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    parsed = tokens(page)
    titles = [parsed[i + 1].content for i, one in enumerate(parsed) if one.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def links(page):
    """Each relative address, with the file and the anchor that it names."""
    for token in (child for block in tokens(page) for child in block.children or ()):
        address = token.attrGet("href") or token.attrGet("src")
        if address and not (parts := urlsplit(address)).scheme:
            target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
            yield address, target, unquote(parts.fragment)


def broken_links(page):
    return [
        address
        for address, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_resolve(page):
    assert broken_links(page) == []


def test_every_page_and_picture_is_linked_from_another():
    linked = {target for page in PAGES for _, target, _ in links(page) if target != page}
    assert {path.resolve() for path in (ROOT / "docs").rglob("*.*")} <= linked


def test_a_missing_page_anchor_or_picture_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `best` one\n\n[a](#the-best-one) [b](gone.md) [c](page.md#gone) ![d](gone.png)"
    )
    assert broken_links(page) == ["gone.md", "page.md#gone", "gone.png"]
