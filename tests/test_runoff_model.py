"""The rainfall-runoff model that the chapter on calibration defines."""

from pathlib import Path

import numpy as np
import pytest
from myst_nb.core.read import read_myst_markdown_notebook
from numpy.testing import assert_allclose

import objectives as ob

CHAPTER = Path(__file__).parents[1] / "book" / "rivers" / "calibration.md"
# Wider than the chapter's search, so that the exchange can empty the routing store.
LOW, HIGH = [10, -20, 1, 0.5], [2500, 5, 500, 10]


@pytest.fixture(scope="module")
def model():
    """The names that the chapter's cells tagged ``model`` define."""
    notebook = read_myst_markdown_notebook(CHAPTER.read_text(encoding="utf-8"))
    names = {"np": np}
    for cell in notebook.cells:
        if "model" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    return names


@pytest.fixture(scope="module")
def weather():
    days = ob.datasets.load_leaf_river().head(800)
    return days.rain.to_numpy(), days.pet.to_numpy()


def candidates(seed, n):
    drawn = np.random.default_rng(seed).uniform(LOW, HIGH, size=(n - 2, 4))
    return np.vstack([LOW, HIGH, drawn]).T


# The short records end with rain still on its way to the river.
@pytest.mark.parametrize("n_days", [1, 5, 95, 800])
@pytest.mark.parametrize("seed", range(3))
def test_water_balance_closes(model, weather, seed, n_days):
    rain, pet = (x[:n_days] for x in weather)
    flow, account = model["gr4j"](candidates(seed, 50), rain, pet)
    assert_allclose(sum(account.values()), rain.sum(), rtol=0, atol=1e-8)
    assert_allclose(account["flowed out"], flow.sum(axis=0))
    assert (account["evaporated"] >= 0).all()
    assert (account["evaporated"] <= pet.sum()).all()
    assert (flow >= -1e-12).all()


def test_nothing_goes_underground_without_exchange(model, weather):
    x = candidates(0, 20)
    x[1] = 0
    assert_allclose(model["gr4j"](x, *weather)[1]["lost underground"], 0)


def test_candidates_together_equal_one_at_a_time(model, weather):
    x = candidates(0, 8)
    flow, account = model["gr4j"](x, *weather)
    for i, one in enumerate(x.T):
        alone, own_account = model["gr4j"](one, *weather)
        assert_allclose(flow[:, i], alone, atol=1e-10)
        for entry, depth in own_account.items():
            assert_allclose(account[entry][i], depth, atol=1e-8)


def test_records_together_equal_one_at_a_time(model, weather):
    x = candidates(1, 6).reshape(4, 2, 3)
    rain, pet = (series.reshape(2, -1).T for series in weather)
    flow, _ = model["gr4j"](x, rain[..., None], pet[..., None])
    for i, j in np.ndindex(2, 3):
        alone, _ = model["gr4j"](x[:, i, j], rain[:, i], pet[:, i])
        assert_allclose(flow[:, i, j], alone, atol=1e-10)


def test_a_pulse_arrives_along_the_two_curves(model):
    to_store, direct, on_the_way = model["delay"](np.array([1.0, 0, 0, 0, 0]), 2.0)
    early = 0.5**2.5  # the share that has arrived after half of x4
    assert_allclose(to_store, 0.9 * np.array([early, 1 - early, 0, 0, 0]))
    assert_allclose(direct, 0.05 * np.array([early, 1 - early, 1 - early, early, 0]))
    assert on_the_way == 0
