"""The package works away from the checkout, with only its declared dependencies."""

import sys

import pytest
from layout import ROOT

USE = """
import sys
import objectives as ob

assert ob.__file__.startswith(sys.prefix), ob.__file__
days, gages = ob.datasets.load_streamflow(), ob.datasets.load_gages()
days = ob.nndar(days[days.site.isin(gages.site)], gages)
result = ob.benchmark(days.obs, days.sim)
assert len(result.table) == 11 and len(days) > 400_000
result.plot()
assert len(ob.datasets.load_wine()) == 6497
assert len(ob.datasets.load_leaf_river()) and len(ob.datasets.load_camels_results())
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_package_runs_the_benchmark(source, tmp_path, run):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("git", "clone", ROOT, tmp_path / "clone")
        run(python, "-m", "pip", "wheel", "--no-deps", "./clone", cwd=tmp_path)
        (target,) = tmp_path.glob("objectives_book-*.whl")
    run(python, "-m", "pip", "install", "--no-compile", target, cwd=tmp_path)
    run(python, "-I", "-c", USE, cwd=tmp_path)
    assert "sphinx" not in run(python, "-m", "pip", "list").lower()
