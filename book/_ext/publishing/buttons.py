"""Write the buttons that open a page's notebooks."""

from html import escape
from pathlib import PurePosixPath
from urllib.parse import quote

from sphinx.util.osutil import relative_uri

from . import notebooks
from .repository import Repository


def bar(page: str, repository: Repository | None) -> str:
    """Return HTML with a row of buttons for each edition."""
    rows = []
    for edition, label in notebooks.EDITIONS.items():
        path = quote(notebooks.path(page, edition))
        buttons = []
        if repository:
            buttons.append(_button("Colab", repository.colab(path), target="_blank"))
            buttons.append(_button("Binder", repository.binder(path), target="_blank"))
        file = f"{PurePosixPath(page).name}-{edition}.ipynb"
        buttons.append(_button("Download", relative_uri(page, path), download=file))
        rows.append(
            f'<div role="group" aria-label="{label}">'
            f"<span>{label}</span>{''.join(buttons)}</div>"
        )
    return f'<nav class="launch" aria-label="Run this page">{"".join(rows)}</nav>'


def _button(text: str, href: str, **attributes: str) -> str:
    pairs = {"href": href, **attributes}.items()
    written = " ".join(f'{key}="{escape(value)}"' for key, value in pairs)
    return f"<a {written}>{text}</a>"
