"""Read the user's prior knowledge, which an audit compares a model with."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from fuzzycore.audit.agreement import output_range
from fuzzycore.errors import InputError, unknown
from fuzzycore.io.formats.files import load, text_of
from fuzzycore.io.formats.rules import uncommented
from fuzzycore.io.formats.syntax import at_line
from fuzzycore.io.formats.system import System
from fuzzycore.model.model import Model
from fuzzycore.model.variable import TERM_NAMES, Variable, partition

_WORDS = ("low", "medium", "high")


def load_prior(path: str | PathLike[str], model: Model) -> Model:
    """Read prior rules from a file.

    Parameters
    ----------
    path : str or path-like
        Any file that `fuzzycore.load` reads, or a text file with only rules, as `prior_rules` takes them.
    model : Model
        The model that the rules are about.

    Returns
    -------
    Model
        The rules, for the `prior` of `audit`.
    """
    if Path(path).suffix.lower() not in (".json", ".fll", ".fcl", ".fis"):
        text = text_of(path)
        if not any(re.match("(in|out)put ", line, re.I) for _, line in uncommented(text)):
            return prior_rules(text, model, str(path))
    prior = load(path)
    if not set(prior.targets) & set(model.targets):
        raise InputError(f"{path} has rules for {prior.target!r}, which the model does not predict.")
    for variable in prior.variables:
        if variable.column not in model.columns:
            raise InputError(f"{path}: {unknown('input', variable.column, model.columns)}")
    return prior


def prior_rules(text: str | Iterable[str], model: Model, source: str = "The prior rules") -> Model:
    """Read rules that are written with a model's own variables and terms.

    A numeric target without terms of its own is low, medium or high within its range. For an additive model,
    high means that the target goes up, and low that it goes down. A learned variable takes the usual words,
    such as low, medium and high, as well as those that its rules print.

    Parameters
    ----------
    text : str or iterable of str
        Rules such as "IF age is at least medium THEN risk is high", one to a line.
    model : Model
        The model whose variables and terms the rules use.
    source : str, default="The prior rules"
        What error messages call the text.

    Returns
    -------
    Model
        The rules, for the `prior` of `audit`.
    """
    lines = text if isinstance(text, str) else "\n".join(text)
    for count in (3, 5, 7):
        with suppress(InputError):
            return _read(
                lines, model, [_in_usual_words(model, each, count) for each in model.variables], source
            )
    return _read(
        lines, model, [_in_usual_words(model, each, 3, keep=True) for each in model.variables], source
    )


def _in_usual_words(model: Model, variable: Variable, count: int, keep: bool = False) -> Variable:
    """A learned variable with the usual partition in place of its own terms or, to `keep` them, besides."""
    if not (model.adds_up and variable.notation and variable.span and not variable.is_category):
        return variable
    if variable.is_partition and len(variable.terms) > 2:
        return variable
    known = next((each.values for each in model.evidence if each.variable == variable.name), ())
    points = np.unique([*map(float, known or variable.span), variable.fill])
    peaks = np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(points)), points).tolist()
    usual = partition(peaks, variable.term_names(count))
    own = variable.terms if keep else ()
    return replace(
        variable, terms=(*own, *(term for term in usual if not (keep and term.name in variable.positions)))
    )


def _read(text: str, model: Model, variables: list[Variable], source: str) -> Model:
    system = System()
    # The model has no terms for a column that it does not use, so that column takes all the usual names.
    words = partition([float(at) for at in range(7)], TERM_NAMES[7])
    system.inputs = {column: Variable(column, column, terms=words) for column in model.columns}
    system.inputs |= {each.name: each for each in (*model.inputs, *variables)}
    if model.classes:
        system.output(model.target, terms=[str(label) for label in model.classes])
    elif not model.outputs:
        system.output(model.target, (-1.0, 1.0), _WORDS)
    for output in model.outputs:
        variable, (low, high) = output.variable, output_range(model, output.variable)
        if variable.terms or low == high:
            system.output(output.name, variable.span, variable.terms, output.defuzzifier)
        else:
            system.output(output.name, (low, high), _WORDS)
    try:
        for at, line in uncommented(text):
            with at_line(at):
                system.rule(line)
    except InputError as error:
        raise InputError(f"{source}, {error}") from None
    return system.model()
