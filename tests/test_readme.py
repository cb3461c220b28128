import re
from pathlib import Path

import matplotlib.pyplot as plt


def test_the_example_gives_the_ranking_in_its_figure():
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    exec(example, names := {})
    plt.close()
    table = names["result"].table
    assert list(table.index[:2]) == ["ZMALE", "MALE"]
    assert table["rank"]["MSE"] == 9
