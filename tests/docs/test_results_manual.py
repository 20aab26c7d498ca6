import re
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt

matplotlib.use("agg")


def test_the_examples_in_the_manual_run():
    text = (Path(__file__).parents[2] / "docs" / "results.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    assert names["figure"].axes and len(names["explanation"]) == 150
    plt.close("all")
