"""Systems of python-control, read through their attributes so that the library need not be installed."""

import re
import sys
from typing import Any

import numpy as np

from fuzzycore.errors import InputError


def plant_table(system: Any) -> dict[str, Any]:
    """The system as the [plant] table of a job file. A job holds the names of functions, and never code."""
    if is_linear(system):
        return linear_table(system)
    functions = [each for each in (system.updfcn, system.outfcn) if each]
    if all(map(_has_a_name, functions)):
        return nonlinear_table(system) | {"dynamics": system.updfcn, "observe": system.outfcn}
    for module_name, module in list(sys.modules.items()):
        for name, value in list(getattr(module, "__dict__", {}).items()):
            if value is system and not name.startswith("_"):
                return {"system": f"{module_name}:{name}"}
    raise InputError(
        "a job holds names and no code. Define the system's functions with `def` at the top level of a module, "
        "or keep the system itself in a variable there."
    )


def is_linear(system: Any) -> bool:
    return hasattr(system, "A") or hasattr(system, "den_list")


def linear_table(system: Any) -> dict[str, Any]:
    labels = {"inputs": system.input_labels, "outputs": system.output_labels}
    if hasattr(system, "A"):
        table = {name: getattr(system, name) for name in "ABCD"}
        if set(system.state_labels).isdisjoint(system.output_labels):
            labels["states"] = system.state_labels
    elif system.issiso():
        table = {"numerator": system.num_list[0][0], "denominator": system.den_list[0][0]}
    else:
        raise InputError("a transfer function has one input and one output. Give a state-space model.")
    # python-control's own labels, such as u[0], give way to ours.
    table |= {key: names for key, names in labels.items() if all(map(str.isidentifier, names))}
    return table | ({"dt": system.dt} if system.dt else {})


def nonlinear_table(system: Any) -> dict[str, Any]:
    """All but the functions. The first outputs follow targets, one for each input."""
    if not (system.nstates and system.ninputs and (system.noutputs or not system.outfcn)):
        raise InputError("give the system its `states`, `inputs` and `outputs`, as names or as counts.")
    states, inputs = _names(system.state_labels), _names(system.input_labels)
    observed = _names(system.output_labels) if system.outfcn else None
    return {
        "states": states,
        "inputs": inputs,
        "outputs": (observed or states)[: len(inputs)],
        "observed": observed,
        "constants": {name: np.asarray(value).tolist() for name, value in system.params.items()},
        "dt": system.dt or None,
    }


def _names(labels: list[str]) -> list[str]:
    return [re.sub(r"\W+", "_", label).rstrip("_") for label in labels]


def _has_a_name(function: Any) -> bool:
    module = sys.modules.get(getattr(function, "__module__", ""))
    return getattr(module, getattr(function, "__qualname__", ""), None) is function
