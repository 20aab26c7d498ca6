"""A transfer function or a state-space model, whose coefficients may depend on uncertain parameters."""

from typing import Any

import numpy as np

from fuzzycore.errors import InputError, unknown
from fuzzycore.model.formula import Expression, formula_names, parse_formula
from fuzzycore.tasks.control.loop import Callback, callback
from fuzzycore.tasks.control.options import MOST_STATES, PlantOptions, ScenarioOptions
from fuzzycore.tasks.control.plants.tracking import Tracking, numbered

_ARITHMETIC: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "pow": np.power,
}


@callback
def _product(
    state: np.ndarray, command: np.ndarray, load: np.ndarray, matrix: np.ndarray, out: np.ndarray
) -> None:
    """`matrix` holds, for each row of `out`, the factors of the states, of the commands and of the loads."""
    at = 0
    for line in range(len(out)):
        for row in range(out.shape[1]):
            out[line, row] = 0.0
        for values in (state, command, load):
            for source in range(len(values)):
                for row in range(out.shape[1]):
                    out[line, row] += matrix[at, row] * values[source, row]
                at += 1


@callback
def _observe(
    state: np.ndarray, command: np.ndarray, load: np.ndarray, matrix: np.ndarray, out: np.ndarray
) -> None:
    _product(state, command, load, matrix[len(state) * (len(state) + len(command) + len(load)) :], out)


class LinearPlant(Tracking):
    """The load adds to the command. The states that the job names can be measured."""

    def __init__(
        self,
        plant: PlantOptions,
        options: ScenarioOptions,
        usual: dict[str, Any] | None = None,
        state_names: tuple[str, ...] = (),
    ) -> None:
        self.form = plant
        known = (options.parameters or {}) | (usual or {}).get("parameters", {})
        _, b, c, _ = self._system({name: np.mean(ends, keepdims=True) for name, ends in known.items()}, 1)
        self.states, self.tracked = len(b), len(c)
        if self.states > MOST_STATES:
            raise InputError(f"The plant has {self.states} states, and the limit is {MOST_STATES}.")
        used = {name for cell in _cells(plant) if isinstance(cell, str) for name in formula_names(cell)}
        if unused := sorted(known.keys() - used):
            raise InputError(f"No coefficient of the plant uses the parameter {unused[0]!r}. Leave it out.")
        self.commands = numbered("u", b.shape[1], plant.inputs, "inputs")
        self.signals = numbered("y", self.tracked, plant.outputs, "outputs")
        self.signals += numbered("x", self.states, plant.states, "states") if plant.states else ()
        if plant.A and not plant.states:
            self.unmeasured = state_names or numbered("x", self.states, None, "states")
        super().__init__(options, plant.dt, usual)
        self.symmetric = np.allclose(self.initial_command, self.saturation.mean(axis=1))

    @property
    def equations(self) -> tuple[Callback, Callback]:
        return _product, _observe

    def load_matrix(self, b: np.ndarray, parameters: dict[str, np.ndarray]) -> np.ndarray:
        """How the load enters the state equation, given how the commands do."""
        return b

    def constants(self, parameters: dict[str, np.ndarray], count: int) -> np.ndarray:
        a, b, c, d = self._system(parameters, count)
        blocks = [(a, b, self.load_matrix(b, parameters)), (c, d, d)]
        if self.form.states:
            blocks.append((np.eye(self.states)[..., None] * np.ones(count), 0 * b, 0 * b))
        return np.concatenate([np.concatenate(block, axis=1) for block in blocks]).reshape(-1, count)

    def _system(self, parameters: dict[str, np.ndarray], count: int) -> tuple[np.ndarray, ...]:
        """A, B, C and D, each as (rows, columns, scenarios)."""

        def filled(name: str, lines: Any) -> np.ndarray:
            if len({len(line) for line in lines}) > 1:
                raise InputError(f"The rows of {name} differ in length, so it has no shape.")
            trees = [
                [parse_formula(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
            ]
            with np.errstate(all="ignore"):
                values = np.array(
                    [[_value(cell, parameters) * np.ones(count) for cell in line] for line in trees]
                )
            if not np.isfinite(values).all():
                raise InputError(f"A coefficient in {name} is not a finite number.")
            return values

        form = self.form
        if form.numerator:
            return _realised(
                filled("numerator", [form.numerator])[0], filled("denominator", [form.denominator])[0]
            )
        a, b, c = (filled(name, getattr(form, name)) for name in "ABC")
        states = len(a)
        if c.shape[:2] == (states, 1):
            c = c.transpose(1, 0, 2)  # a flat list reads as a column, which C with one output is not
        d = filled("D", form.D) if form.D else np.zeros((1, 1, count))
        if not d.any() and d.shape[:2] == (1, 1):
            d = np.zeros((len(c), b.shape[1], count))
        wanted = [(states, states), (states, b.shape[1]), (len(c), states), (len(c), b.shape[1])]
        for name, matrix, shape in zip("ABCD", (a, b, c, d), wanted, strict=True):
            if matrix.shape[:2] != shape:
                raise InputError(
                    f"The shapes do not match: {name} is {len(matrix)} by {matrix.shape[1]}, "
                    f"and must be {shape[0]} by {shape[1]}, since A has {states} rows."
                )
        return a, b, c, d


def _cells(plant: PlantOptions) -> list[float | str]:
    lines = [plant.numerator or (), plant.denominator or ()]
    lines += [line for name in "ABCD" for line in getattr(plant, name) or ()]
    return [cell for line in lines for cell in line]


def _value(tree: Expression, parameters: dict[str, np.ndarray]) -> Any:
    if isinstance(tree, tuple):
        if tree[0] not in _ARITHMETIC:
            raise InputError(f"A coefficient may use + - * / and ^, but not {tree[0]!r}.")
        return _ARITHMETIC[tree[0]](*(_value(each, parameters) for each in tree[1:]))
    if not isinstance(tree, str):
        return tree
    if not parameters:
        raise InputError(f"A coefficient uses {tree!r}. Give its value or range in scenarios.parameters.")
    if tree not in parameters:
        raise unknown("parameter", tree, parameters)
    return parameters[tree]


def _realised(numerator: np.ndarray, denominator: np.ndarray) -> tuple[np.ndarray, ...]:
    """The observable canonical form, in which the first state is the output less its feedthrough."""
    numerator, denominator = (np.trim_zeros(each, "f", axis=0) for each in (numerator, denominator))
    order, count = len(denominator) - 1, denominator.shape[1]
    if not (numerator.size and denominator.size):
        raise InputError("The transfer function's numerator or denominator is 0.")
    if len(numerator) > order + 1:
        raise InputError(
            f"The transfer function is improper: its numerator has degree {len(numerator) - 1}, above its "
            f"denominator's {order}. Coefficients go from the highest power of s down."
        )
    if not 0 < order <= MOST_STATES:
        raise InputError(f"The denominator has degree {order}. A plant needs 1 to {MOST_STATES}.")
    top = np.concatenate([np.zeros((order + 1 - len(numerator), count)), numerator]) / denominator[0]
    bottom = denominator[1:] / denominator[0]
    a = np.eye(order, k=1)[..., None] * np.ones(count)
    a[:, 0] = -bottom
    return (
        a,
        (top[1:] - top[0] * bottom)[:, None],
        np.eye(1, order)[..., None] * np.ones(count),
        top[None, :1],
    )
