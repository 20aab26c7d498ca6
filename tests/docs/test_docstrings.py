"""`help()` documents each parameter and fitted attribute of everything that `islands` exports."""

import inspect
import re
import subprocess
import sys

import pytest
from made_tables import table

import islands
from fuzzycore.tasks.mining.options import SubgroupOptions
from islands import FuzzyClassifier, FuzzyRegressor, FuzzyRuleMiner, FuzzySubgroupMiner, Job


def documented(thing, heading):
    """The names in a numpydoc section that have a description."""
    section = inspect.getdoc(thing).partition(f"\n{heading}\n{'-' * len(heading)}\n")[2].partition("\n\n")[0]
    return set(re.findall(r"^\**([\w.]+).*\n    \S", section, re.MULTILINE))


def public_callables():
    for name in islands.__all__:
        yield pytest.param(thing := getattr(islands, name), id=name)
        for method, function in inspect.getmembers(thing, inspect.isfunction):
            if function.__module__.startswith("islands.") and not method.startswith("_"):
                yield pytest.param(function, id=f"{name}.{method}")


@pytest.mark.parametrize("thing", list(public_callables()))
def test_every_parameter_is_documented(thing):
    parameters = Job.model_fields if thing is Job else inspect.signature(thing).parameters
    assert {name.partition(".")[0] for name in documented(thing, "Parameters")} == parameters.keys() - {
        "self"
    }


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (FuzzyClassifier, "ill"),
        (FuzzyRegressor, "days"),
        (FuzzyRuleMiner, "ill"),
        (FuzzySubgroupMiner, "ill"),
    ],
)
def test_every_fitted_attribute_is_documented(estimator, target):
    rows = table(target, 120)
    fit = estimator(epochs=1, islands=1, max_rules=2, random_state=0).fit(rows.drop(target), rows[target])
    fitted = {name for name in dir(fit) if name.endswith("_") and not name.startswith("_")}
    assert documented(estimator, "Attributes") == fitted


def test_a_parameter_has_the_description_that_its_own_task_gives_it():
    meaning = SubgroupOptions.model_fields["max_rules"].description
    assert f"max_rules : int, default=None\n    {meaning}\n" in FuzzySubgroupMiner.__doc__
    assert f"For subgroups: {meaning}" in Job.__doc__
    assert meaning not in FuzzyRuleMiner.__doc__
    assert "The most conditions in any model. None means 160." in FuzzyClassifier.__doc__


def test_listing_the_commands_does_not_import_the_options():
    code = "import sys, islands.cli; print({'pydantic', 'numpy', 'sklearn'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
