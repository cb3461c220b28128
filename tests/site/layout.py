"""Where the book is, and which pages its table of contents promises."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
PAGES = re.findall(
    r"^[\s-]*(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text(), re.M
)
SOURCES = {page: (ROOT / f"{page}.md").read_text("utf-8") for page in PAGES}
EXECUTED = [page for page in PAGES if "```{code-cell}" in SOURCES[page]]
EDITIONS = ["student", "solved"]


def notebook_path(page, edition):
    return f"notebooks/{edition}/{page.removeprefix('book/')}.ipynb"
