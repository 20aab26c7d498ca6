"""Export a model as an ONNX graph of standard operators, in double precision."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from math import log, nan, pi
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from fuzzycore.data.columns.spellings import MISSING_CELLS
from fuzzycore.errors import Inexpressible
from fuzzycore.io.exports.formula import Formula, formula
from fuzzycore.io.exports.spellings import (
    SPACES,
    loose_spellings,
    missing_spellings,
    unpadded_spellings,
    with_single_spaces,
)
from fuzzycore.io.exports.steps import Input
from fuzzycore.io.exports.syntax import model_lines, reduction
from fuzzycore.model.formula import Expression
from fuzzycore.model.model import Model

# The first set of operators with regular expressions, and the format that goes with it.
_OPERATOR_SET, _IR_VERSION = 20, 9
_OPERATORS = {
    "+": "Sum", "negative": "Neg", "*": "Mul", "/": "Div", "pow": "Pow", "min": "Min", "max": "Max",
    "and": "And", "or": "Or", "<": "Less", "<=": "LessOrEqual", "==": "Equal", "is_missing": "IsNaN",
    "abs": "Abs", "sqrt": "Sqrt", "exp": "Exp", "log": "Log", "floor": "Floor", "ceil": "Ceil",
    "sin": "Sin", "tanh": "Tanh",
}  # fmt: skip
_REDUCTIONS = {"sum": "ReduceSum", "least": "ReduceMin", "greatest": "ReduceMax"}
_INPUTS = {
    "number": (TensorProto.DOUBLE, "A number, or NaN for a missing value."),
    "moment": (TensorProto.DOUBLE, "Seconds since 1970 in UTC, or since midnight for a time of day, or NaN."),
    "category": (TensorProto.STRING, "A category, or empty text for a missing value."),
}


def write(model: Model, interval: float | None = None, times: Sequence[float] | None = None) -> bytes:
    """Each input is a vector with a value for each row. A model that uses no column gives one row."""
    made = formula(model, interval, times)
    columns = {cell.column: cell.kind for cell in made.inputs}
    if len(columns) < len(made.inputs):
        raise Inexpressible("it cannot read one column in two ways.")
    graph = _Graph(made, list(columns))
    for cell in made.inputs:
        graph.values[cell.name] = graph.read(cell)
    for name, expression, _ in made.needed(made.results):
        graph.values[name] = graph.value(expression)
    if model.classes:
        _add_classes(graph, model, graph.side_by_side(made.scores))
    else:
        scores = graph.side_by_side(made.scores)
        one = len(made.scores) == 1
        graph.output(
            "prediction",
            graph.vector(scores) if one else scores,
            np.dtype(float),
            [] if one else [len(made.scores)],
        )
    if made.bounds:
        graph.output("bounds", graph.side_by_side(made.bounds), np.dtype(float), [len(made.bounds)])
    if survival := list(made.survival.values()):
        graph.output("survival", graph.side_by_side(survival), np.dtype(float), [len(survival)])
    inputs = [
        helper.make_tensor_value_info(name, _INPUTS[kind][0], ["rows"], _INPUTS[kind][1])
        for name, kind in columns.items()
    ]
    exported = helper.make_model(
        helper.make_graph(graph.nodes, "fuzzy rule model", inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPERATOR_SET)],
        ir_version=_IR_VERSION,
        producer_name="fuzzy-islands",
        doc_string="\n".join(model_lines(model)),
    )
    return exported.SerializeToString()


def _add_classes(graph: "_Graph", model: Model, scores: str) -> None:
    if model.single_winner:
        chances = graph.node("Div", scores, graph.node("ReduceSum", scores, graph.constant([1])))
    else:
        chances = graph.node("Softmax", scores, axis=1)
    if model.threshold is None:
        decision = graph.node("ArgMax", scores, axis=1, keepdims=0)
    else:
        at = model.positive_at
        own = graph.node("Gather", chances, graph.constant(at), axis=1)
        is_positive = graph.node("GreaterOrEqual", own, graph.constant(model.threshold))
        decision = graph.node("Where", is_positive, graph.constant(at), graph.constant(1 - at))
    labels = np.array(model.classes)
    graph.output("label", graph.node("Gather", graph.constant(labels), decision), labels.dtype, [])
    graph.output("probabilities", chances, np.dtype(float), [len(labels)])


def _pattern(spellings: list[str], start: str = "") -> str:
    """A regular expression for these spellings, with any spaces round and between their words."""
    space = f"[ {SPACES}]"
    words = (
        f"{space}+".join(re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", word) for word in each.split(" "))
        for each in spellings
    )
    return f"{space}*{start}(?:{'|'.join(words)}){space}*"


def _is_nearly_one(expression: Expression) -> bool:
    return isinstance(expression, float) and 0 < abs(expression - 1) < 1e-7


class _Graph:
    """Collects nodes. A row's value has the shape (rows, 1), and a table's column (1, samples), so they broadcast."""

    def __init__(self, made: Formula, columns: list[str]) -> None:
        self.columns, self.values = columns, dict[Expression, str]()
        self.nodes, self.constants, self.outputs = list[Any](), list[Any](), list[Any]()
        self._samples = {name: column for table in made.tables.values() for name, column in table.items()}
        self._prefix = "step"
        while any(name.startswith(self._prefix) for name in columns):
            self._prefix += "_"

    def _new_name(self) -> str:
        return f"{self._prefix}{len(self.nodes) + len(self.constants)}"

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [name := self._new_name()], **attributes))
        return name

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(object) if array.dtype.kind == "U" else array
        self.constants.append(numpy_helper.from_array(array, name := self._new_name()))
        return name

    def output(self, name: str, source: str, dtype: np.dtype, shape: list[int]) -> None:
        while name in self.columns:
            name += "_"
        self.nodes.append(helper.make_node("Identity", [source], [name]))
        kind = helper.np_dtype_to_tensor_dtype(dtype)
        self.outputs.append(
            helper.make_tensor_value_info(name, kind, ["rows" if self.columns else 1, *shape])
        )

    def vector(self, source: str) -> str:
        return self.node("Squeeze", source, self.constant([1]))

    def side_by_side(self, names: list[str]) -> str:
        """The steps' values as (rows, steps), also those that are the same for every row."""
        rows = self.node("Shape", self.columns[0]) if self.columns else self.constant([1])
        shape = self.node("Concat", rows, self.constant([1]), axis=0)
        return self.node("Concat", *(self.node("Expand", self.values[name], shape) for name in names), axis=1)

    def read(self, cell: Input) -> str:
        column = self.node("Unsqueeze", cell.column, self.constant([1]))
        if cell.kind == "moment":
            return self.node(
                "Floor", self.node("Add", self.node("Mul", column, self.value(1e6)), self.value(0.5))
            )
        return self._category(cell, column) if cell.kind == "category" else column

    def _category(self, cell: Input, column: str) -> str:
        """The position of the first spelling that fits, in the order that the SQL and C exports try them."""
        ways = [(_pattern(codes, "(?i)"), nan) for codes in [missing_spellings(cell)] if codes]
        ways += [(_pattern([with_single_spaces(name)]), code) for code, name in enumerate(cell.categories)]
        ways.append((_pattern(list(MISSING_CELLS)), nan))
        for spellings, start in ((loose_spellings(cell), "(?i)"), (unpadded_spellings(cell), "0*")):
            by_code = defaultdict(list)
            for spelling, code in spellings.items():
                by_code[code].append(spelling)
            ways += [(_pattern(forms, start), code) for code, forms in by_code.items()]
        # The patterns are tried on the distinct cells only.
        cells, places = (f"{self._new_name()}_{part}" for part in ("cells", "places"))
        self.nodes.append(helper.make_node("Unique", [column], [cells, "", places], sorted=0))
        codes = self.value(-1)
        for pattern, found in reversed(ways):
            codes = self.node(
                "Where", self.node("RegexFullMatch", cells, pattern=pattern), self.value(found), codes
            )
        return self.node("Unsqueeze", self.node("Gather", codes, places), self.constant([1]))

    def value(self, expression: Expression) -> str:
        if expression not in self.values:
            self.values[expression] = (
                self._operation(expression)
                if isinstance(expression, tuple)
                else self.constant(float(expression))
            )
        return self.values[expression]

    def _operation(self, expression: tuple) -> str:
        if loop := reduction(expression):
            return self.node(_REDUCTIONS[loop[0]], self.value(loop[2]), self.constant([1]))
        match expression:
            case ("sample", name):
                return self.constant([self._samples[name]])
            case ("case", *parts):
                result = self.value(parts[-1])
                for test, chosen in reversed(list(zip(parts[:-1:2], parts[1::2], strict=True))):
                    result = self.node("Where", self.value(test), self.value(chosen), result)
                return result
            # ONNX Runtime drops an Add, Sub, Mul or Div whose constant is 0 or 1 in single precision.
            case ("-", first, *others):
                return self.value(("+", first, *(("negative", each) for each in others)))
            case ("*", first, second, *others) if _is_nearly_one(first):
                return self.value(("*", second, first / 2, 2, *others))
            case ("*" | "/" as operator, first, *others) if any(map(_is_nearly_one, others)):
                parts = [(each / 2, 2) if _is_nearly_one(each) else (each,) for each in others]
                return self.value((operator, first, *(part for each in parts for part in each)))
            # ONNX Runtime has few functions in double precision.
            case ("cos", x):
                return self.value(("sin", ("+", x, pi / 2)))
            case ("tan", x):
                return self.value(("/", ("sin", x), ("cos", x)))
            case ("log10", x):
                return self.value(("/", ("log", x), log(10)))
        operator, *operands = expression
        if operator not in _OPERATORS:
            raise Inexpressible(f"ONNX Runtime has no {operator} in double precision.")
        first, *others = map(self.value, operands)
        if not others:
            return self.node(_OPERATORS[operator], first)
        return reduce(lambda left, right: self.node(_OPERATORS[operator], left, right), others, first)
