import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["models.md", "formats.md"])
def test_the_examples_run(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    assert names["model"].n_rules == 2
