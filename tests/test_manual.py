import inspect
import pkgutil
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or [])
    return [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    titles = (found[at + 1].content for at, it in enumerate(found) if it.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    for link in links(page):
        scheme, _, path, _, anchor = urlsplit(link)
        target = page.parent / unquote(path) if path else page
        if not scheme and not (target.exists() and (not anchor or anchor in anchors(target))):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    assert not list(broken_links(page))


def test_missing_files_and_anchors_are_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# DEAM's `size`\n[a](#deams-size) [b](a.md#gone) ![c](c.png) `[d](d.md)`")
    assert list(broken_links(page)) == ["a.md#gone", "c.png"]


def test_the_public_names_exist_with_the_stated_parameters():
    text = "".join((ROOT / "docs" / name).read_text() for name in ("api.md", "extending.md"))
    named = re.findall(r"`(affetto\.[\w.]+)(\(.*?\))?`", text)
    assert named
    for name, stated in named:
        found = pkgutil.resolve_name(name)
        if stated:
            parameters = inspect.signature(found).parameters.values()
            bare = inspect.Signature([it.replace(annotation=it.empty) for it in parameters])
            assert str(bare) == stated, name
