"""Give a notebook its libraries: by its first cell, and in Binder's image."""

import re
import shutil
from importlib.metadata import version
from pathlib import Path

from .repository import Repository

# What chapters import beyond the package's own dependencies: module, distribution.
_EXTRAS = {
    "constriction": "constriction",
    "seaborn": "seaborn",
    "sklearn": "scikit-learn",
}

# The test is for the distribution: anything named "objectives" would import.
_FIRST_CELL = """\
# Run this cell first. It installs only what is missing.
from importlib import import_module, metadata

{steps}
if not hasattr(import_module("objectives"), "benchmark"):
    raise ImportError(
        "Something else named 'objectives' hides the book's package. "
        "Rename or uninstall it, then restart the kernel."
    )"""

_STEP = 'if not any(metadata.distributions(name="{name}")):\n    {action}'

_BY_HAND = """\
raise ModuleNotFoundError(
        "The book's package is missing. Run `%pip install FOLDER` in a new cell, "
        "where FOLDER holds the book's source and its pyproject.toml."
    )"""


def first_cell(code: str, repository: Repository | None) -> str:
    """Write the cell that installs whatever `code` needs and the kernel lacks."""
    pip = "%pip install --quiet "
    actions = {"objectives-book": pip + repository.archive if repository else _BY_HAND}
    for module, name in _EXTRAS.items():
        if re.search(rf"^\s*(from|import) {module}\b", code, re.MULTILINE):
            actions[name] = pip + _pinned(name)
    steps = (_STEP.format(name=name, action=action) for name, action in actions.items())
    return _FIRST_CELL.format(steps="\n".join(steps))


def configure_binder(root: Path, site: Path, repository: Repository | None) -> None:
    """Copy ``.binder`` into the site, fixed to the versions of this build."""
    shutil.copytree(root / ".binder", site / ".binder", dirs_exist_ok=True)
    file = site / ".binder" / "requirements.txt"
    names = re.findall(r"^[\w-]+$", file.read_text(), re.MULTILINE)
    lines = [_pinned(name) for name in names]
    if repository:
        lines.append(f"objectives-book @ {repository.archive}")
    file.write_text("\n".join(lines) + "\n")


def _pinned(name: str) -> str:
    return f"{name}=={version(name)}"
