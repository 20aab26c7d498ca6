"""A user's functions of (t, x, u, p) as equations of the loop. numba compiles them if it can."""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba import carray, njit, objmode, types
from numba.extending import intrinsic, is_jitted, overload, overload_method, register_jitable

from fuzzycore.compilation.private_api import allow_record_method, remember_compiled, reserve_on_stack
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.formula import Expression, parse_formula
from fuzzycore.tasks.control.loop import CALLBACK, Callback
from fuzzycore.tasks.simulated import SimulatorError, described

# A state beyond this has diverged, and the function is not asked about it.
_HUGE = 1e30
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "boundscheck": True}
_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "scipy"}
_IN_NUMPY = {"pow": "power", "min": "minimum", "max": "maximum"} | {
    f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2")
}


class UserFunction(NamedTuple):
    """A function of (t, x, u, p) that returns `count` values, with the name that messages give it."""

    name: str
    function: Callable[..., Any]
    count: int  # type: ignore[assignment]
    returns: str = "values"


class Equation(NamedTuple):
    """A user's function with the contents of its `p`. The loop holds the time as the last state.

    `clock` is for a state equation, and gives the time's own derivative or next value as (factor, addend).
    """

    user: UserFunction
    parameters: tuple[str, ...]  # those that differ by scenario
    constants: Mapping[str, Any]
    clock: tuple[float, float] | None = None

    def interpreted(
        self, state: np.ndarray, command: np.ndarray, load: np.ndarray, numbers: np.ndarray, out: np.ndarray
    ) -> None:
        """The equation in plain Python. It turns any failure of the user's function into a clear message."""
        name, function, count, returns = self.user
        out[:count] = np.nan
        if self.clock:
            out[count] = self.clock[0] * state[-1] + self.clock[1]
        for row in np.flatnonzero((np.abs(state) < _HUGE).all(axis=0) & np.isfinite(command).all(axis=0)):
            t, x, u = float(state[-1, row]), state[:-1, row].copy(), command[:, row] + load[:, row]
            p = {**self.constants, **dict(zip(self.parameters, numbers[:, row], strict=True))}
            try:
                with np.errstate(all="ignore"):
                    given = function(t, x, u, p)
                values = np.asarray(given, float).ravel()
            except OverflowError:
                continue
            except Exception as error:
                where = " ".join(f"t = {t:.4g}, x = {x}, u = {u}".split())
                raise SimulatorError(
                    f"The plant function {name} raised {described(error)} (at {where})."
                ) from None
            if given is None or len(values) != count:
                found = "nothing" if given is None else f"{len(values)} {returns}"
                kind = "states" if self.clock else "signals"
                raise InputError(f"The shapes do not match: {name} returned {found} for {count} {kind}.")
            out[:count, row] = values

    def called_from_compiled_code(self) -> Callback:
        interpreted = self.interpreted

        def in_python(
            state: np.ndarray, command: np.ndarray, load: np.ndarray, numbers: np.ndarray, out: np.ndarray
        ) -> None:
            with objmode():
                interpreted(state, command, load, numbers, out)

        return _as_callback(in_python)

    def compiled(self, states: int, commands: int) -> Callback | None:
        """None if numba cannot compile the function."""
        count, varying, has_clock = self.user.count, len(self.parameters), self.clock is not None
        factor, addend = self.clock or (0.0, 0.0)

        def equation(
            state: np.ndarray, command: np.ndarray, load: np.ndarray, numbers: np.ndarray, out: np.ndarray
        ) -> None:
            x, u = carray(_on_stack(states), states), carray(_on_stack(commands), commands)
            values = carray(_on_stack(numbers_in_p), numbers_in_p)
            for at in range(varying, numbers_in_p):
                values[at] = template[at]
            p = values.view(record)[0]
            for row in range(state.shape[1]):
                for at in range(len(x)):
                    x[at] = state[at, row]
                for at in range(len(u)):
                    u[at] = command[at, row] + load[at, row]
                for at in range(varying):
                    values[at] = numbers[at, row]
                given = _as_sequence(function(state[len(x), row], x, u, p))
                if len(given) != count:
                    raise ValueError("the number of values that it returns has changed")
                for at in range(count):
                    out[at, row] = given[at]
                if has_clock:
                    out[count, row] = factor * state[count, row] + addend

        try:
            # `p` is a record with the scenario's parameters, the constants, and a last field so that it has one.
            fields = {**dict.fromkeys(self.parameters, 0.0), **self.constants, " ": 0.0}
            record = np.dtype([(name, float, np.shape(value)) for name, value in fields.items()])
            template = np.concatenate([np.ravel(value) for value in fields.values()], dtype=float)
            function, numbers_in_p = _jitted(self.user.function), len(template)
            with warnings.catch_warnings(action="ignore"):
                return _as_callback(equation)
        except Exception:  # numba gives up with errors of many kinds, such as KeyError
            return None


def signal_function(
    signals: Sequence[int | str | tuple[UserFunction, int]], known: Mapping[str, str]
) -> Callable[..., Any]:
    """One function of (t, x, u, p) for several signals.

    Each is a state's index, a formula, or a function with the index of one of its values. `known` has the code
    for each name that a formula may use. A formula is parsed and written anew, so its own text never runs.
    """
    names: dict[str, Any] = {"np": np, "_as_sequence": _as_sequence}
    calls: dict[UserFunction, str] = {}
    values = []
    for signal in signals:
        if isinstance(signal, str):
            values.append(_code(parse_formula(signal), known))
        elif isinstance(signal, int):
            values.append(f"x[{signal}]")
        else:
            call = calls.setdefault(signal[0], f"f{len(calls)}")
            names[call] = signal[0].function
            values.append(f"{call}_values[{signal[1]}]")
    lines = [f"{call}_values = _as_sequence({call}(t, x, u, p))" for call in calls.values()]
    lines.append(f"return ({''.join(f'1.0 * {value}, ' for value in values)})")
    exec("\n    ".join(["def signals(t, x, u, p):", *lines]), names)
    return names["signals"]


def _code(tree: Expression, known: Mapping[str, str]) -> str:
    if isinstance(tree, tuple):
        operation, operands = tree[0], [_code(each, known) for each in tree[1:]]
        if operation in "+-*/":
            return f"({operation.join(operands)})"
        return f"np.{_IN_NUMPY.get(operation, operation)}({', '.join(operands)})"
    if isinstance(tree, str) and tree not in known:
        raise unknown("state, input or parameter", tree, known)
    return known[tree] if isinstance(tree, str) else repr(tree)


def _as_callback(equation: Callback) -> Callback:
    """The loop takes this one as a dispatcher, since only that lets an exception through."""
    equation.__module__ = (
        "plant"  # It is no kernel of ours, whose compilation is announced as happening once.
    )
    dispatcher: Any = njit(CALLBACK)(equation)
    remember_compiled(dispatcher, CALLBACK)
    return dispatcher


def _reserve_on_stack(context, count):  # type: ignore[no-untyped-def]
    """The address of room for a constant number of floats. An allocation would cost more than most equations."""

    def reserve(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        return reserve_on_stack(builder, context.get_data_type(types.float64), count.literal_value)

    return types.CPointer(types.float64)(count), reserve


_on_stack: Any = intrinsic(prefer_literal=True)(_reserve_on_stack)


def _jitted(function: Any) -> Any:
    if is_jitted(function):
        return function
    _allow_helpers_of(function)
    return njit(**_OPTIONS)(function)


_helpers: set[FunctionType] = set()


def _allow_helpers_of(function: FunctionType) -> None:
    """Let numba compile the plain functions that this one names, and those that they name in turn."""
    names = _names_in(function.__code__)
    found = [function.__globals__.get(name) for name in names]
    found += [cell.cell_contents for cell in function.__closure__ or ()]
    # A helper may also be named by its module, as in `tables.density(x)`.
    modules = [each for each in found if isinstance(each, ModuleType) and _is_users(each.__name__)]
    for module in modules:
        attributes = [vars(module).get(name) for name in names]
        modules += [each for each in attributes if isinstance(each, ModuleType) and each not in modules]
        found += attributes
    for each in found:
        if isinstance(each, FunctionType) and _is_users(each.__module__) and each not in _helpers:
            _helpers.add(each)
            register_jitable(**_OPTIONS)(each)
            _allow_helpers_of(each)


def _is_users(module: str | None) -> bool:
    """numba has its own versions of what the standard library, NumPy and SciPy offer."""
    return module != __name__ and (module or "").partition(".")[0] not in _LIBRARIES


@cache
def _names_in(code: CodeType) -> frozenset[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset(code.co_names).union(*inner)


def _as_sequence(values: Any) -> Any:
    """A function with one value may return it bare."""
    return np.ravel(values)


@overload(_as_sequence, inline="always")
def _compiled_as_sequence(values):  # type: ignore[no-untyped-def]
    return (lambda values: (values,)) if isinstance(values, types.Number) else (lambda values: values)


allow_record_method("get")


@overload_method(types.Record, "get", prefer_literal=True)
def _compiled_get(p, name, default):  # type: ignore[no-untyped-def]
    """`p.get("mass", 1.0)`, as python-control's manual writes it."""
    if not isinstance(name, types.StringLiteral):
        return None
    key = name.literal_value
    return (lambda p, name, default: p[key]) if key in p.fields else (lambda p, name, default: default)


@overload(np.clip)
def _compiled_clip(a, a_min, a_max):  # type: ignore[no-untyped-def]
    """numba's own takes only arrays."""
    if all(isinstance(each, types.Number) for each in (a, a_min, a_max)):
        return lambda a, a_min, a_max: min(max(a, a_min), a_max)
    return None
