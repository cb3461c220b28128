"""The site in Chromium, served under a sub-path, with no other network."""

import os
import re
import shutil
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from layout import EDITIONS, EXECUTED, PAGES, SITE, SOURCES, notebook_path
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1366, "height": 900}

# The theme clips what sticks out, so a page can lose text without growing wider.
STICKING_OUT = """() => {
  const width = document.documentElement.clientWidth;
  const scrolls = e => /auto|scroll/.test(getComputedStyle(e).overflowX);
  const boxed = e => e.tagName != "ARTICLE" && (scrolls(e) || boxed(e.parentElement));
  const found = [...document.querySelectorAll("article.bd-article *")]
    .filter(e => e.getBoundingClientRect().right > width + 1)
    .filter(e => !boxed(e.parentElement))
    .filter(e => !e.closest("mjx-assistive-mml, .headerlink"))  // both invisible
    .map(e => e.outerHTML.slice(0, 120));
  return document.documentElement.scrollWidth > width ? ["the page", ...found] : found;
}"""


@pytest.fixture(scope="session")
def address(server):
    folder, address = server
    (folder / "course").symlink_to(SITE)
    return f"{address}/course/"


@pytest.fixture(scope="session")
def browser():
    names = [
        os.environ.get("CHROMIUM"),
        "chromium",
        "google-chrome",
        "chromium-browser",
    ]
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    assert path, "Install Chromium or Chrome, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser, address):
    """A tab that fails its test on any error, or on a request outside the site."""
    problems = []

    def refuse(route):
        problems.append(f"asked for {route.request.url}")
        route.abort()

    def log(message):
        if message.type == "error":
            problems.append(f"{message.text} at {message.location['url']}")

    with browser.new_context(base_url=address, viewport=DESKTOP) as context:
        context.route(re.compile(f"^(?!{re.escape(address)})"), refuse)
        tab = context.new_page()
        tab.on("console", log)
        tab.on("pageerror", lambda error: problems.append(str(error)))
        yield tab
    assert not problems


@pytest.mark.parametrize("page", PAGES)
def test_page(tab, page):
    tab.goto(f"{page}.html")

    formulas = tab.locator("article .math")
    expect(formulas.locator("mjx-container")).to_have_count(
        formulas.count(), timeout=30_000
    )
    # MathJax shows a command that it does not know in red.
    expect(tab.locator("mjx-merror, mjx-container [style*='red']")).to_have_count(0)

    for image in tab.locator("article img").all():
        assert image.evaluate("image => image.naturalWidth") > 0
        assert not image.get_attribute("alt").endswith(".png"), "It has no alt text."

    for box in tab.locator("article .admonition.dropdown").all():
        content = box.locator("> :not(.admonition-title)").first
        expect(content).to_be_hidden()
        box.locator("> .admonition-title button").click()
        expect(content).to_be_visible()
    solutions = SOURCES[page].count("{solution-start}")
    expect(tab.locator(".solution.dropdown")).to_have_count(solutions)

    for size in DESKTOP, PHONE:
        tab.set_viewport_size(size)
        tab.wait_for_timeout(500)  # the sidebars slide
        assert tab.evaluate(STICKING_OUT) == []


def test_the_root_leads_to_the_front_page(tab):
    tab.goto("./")
    tab.wait_for_url(f"**/course/{PAGES[0]}.html")


def test_search_finds_bootstrap(tab):
    tab.goto(f"{PAGES[0]}.html")
    tab.locator(".search-button__button:visible").first.click()
    tab.keyboard.type("bootstrap")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/search.html?q=bootstrap")
    expect(tab.locator(".search-summary")).to_contain_text("found", timeout=30_000)
    tab.locator("ul.search a").first.click()
    expect(tab.locator("article.bd-article")).to_contain_text("bootstrap")


def test_menu_opens_on_a_phone(tab):
    tab.set_viewport_size(PHONE)
    tab.goto(f"{PAGES[0]}.html")
    link = tab.locator(".bd-docs-nav a.reference").last
    expect(link).not_to_be_in_viewport()
    tab.locator(".primary-toggle:visible").click()
    link.click()
    tab.wait_for_url(f"**/{PAGES[-1]}.html")


@pytest.mark.parametrize("page", EXECUTED)
def test_buttons_open_the_notebooks(tab, page):
    tab.goto(f"{page}.html")
    rows = tab.locator(".launch [role=group]").all()
    for edition, row in zip(EDITIONS, rows, strict=True):
        path = notebook_path(page, edition)
        with tab.expect_download() as download:
            row.get_by_role("link", name="Download").click()
        notebook = nbformat.read(download.value.path(), as_version=4)
        assert notebook == nbformat.read(SITE / path, as_version=4)
        has_repository = "/archive/" in notebook.cells[0].source
        for service in "Colab", "Binder":
            links = row.get_by_role("link", name=service).all()
            targets = [link.get_attribute("href") for link in links]
            assert [target.endswith(path) for target in targets] == [
                True
            ] * has_repository


@cache
def parse(file):
    return BeautifulSoup(file.read_text("utf-8"), "html.parser")


@cache
def anchors(file):
    return {tag["id"] for tag in parse(file).find_all(id=True)}


def test_no_internal_link_is_broken():
    broken = []
    for name in [*PAGES, "genindex", "search"]:
        file = SITE / f"{name}.html"
        for tag in parse(file).select("[href], [src]"):
            link = urlsplit(tag.get("href") or tag.get("src") or "")
            if link.scheme:
                continue
            target = (file.parent / unquote(link.path)).resolve() if link.path else file
            anchor = unquote(link.fragment)
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                broken.append(f"{name}: {link.geturl()}")
    assert not broken
