"""The objectives and limits of a classifier or regressor. Each is a function of a model and its training rows."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from fuzzycore import audit
from fuzzycore.audit import readability
from fuzzycore.audit.additive import AdditiveRules
from fuzzycore.audit.redundancy import redundant_among
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.model import Model
from fuzzycore.model.plan import Inference
from fuzzycore.naming import resolve
from fuzzycore.tasks.supervised.examples import Examples, positions_among
from fuzzycore.tasks.supervised.learner import Learner
from fuzzycore.tasks.supervised.options import SupervisedOptions
from fuzzycore.tasks.supervised.scoring import measure_named
from fuzzycore.tasks.supervised.target import Target
from fuzzycore.training.measures import MEASURES, Measure, confusion

CLASS_ERROR = "error:"


@dataclass(frozen=True)
class Subject:
    """A model, with what objectives may ask about it."""

    model: Model
    examples: Examples
    learner: Learner
    settings: SupervisedOptions
    prior: Model | None

    @cached_property
    def inference(self) -> Inference:
        return self.examples.infer(self.model, firing=True)

    @cached_property
    def added(self) -> AdditiveRules:
        places = positions_among(self.examples.variables, self.model)
        return AdditiveRules(self.model, self.examples.values[:, places])

    def measured(self, measure: Measure) -> float:
        return measure(
            measure.scores_for(self.model, self.inference.scores), self.examples.truth, self.examples.weight
        )

    def confusion(self, weight: np.ndarray) -> np.ndarray:
        scores = MEASURES["accuracy"].scores_for(self.model, self.inference.scores)
        return confusion(scores, self.examples.truth, weight)


def _error(subject: Subject) -> float:
    """The share of rows that are misclassified, or a number's loss.

    Rows count by their class weights, and by the costs under which any threshold is the right one.
    """
    model, weight = subject.model, subject.examples.training_weight
    if not model.classes:
        return subject.measured(subject.learner.loss.measure)
    if model.threshold is not None:
        weight = weight * np.where(
            subject.examples.truth == model.positive_at, 1 - model.threshold, model.threshold
        )
    return float(1 - MEASURES["accuracy"].value(subject.confusion(weight)))


def _class_error(label: int, subject: Subject) -> float:
    counts = subject.confusion(subject.examples.weight)[label]
    return float(1 - counts[label] / counts.sum()) if counts.any() else 0.0


def _columns(subject: Subject) -> set[str]:
    return {variable.column for variable in subject.model.variables}


def _gm3m(subject: Subject) -> float:
    """Against the quantile partitions that tuning started from."""
    numbers = [variable for variable in subject.model.variables if variable.terms]
    tuned = [readability.triangles([term.peak for term in variable.terms]) for variable in numbers]
    initial = [readability.triangles(subject.learner.form.initial_peaks(variable)) for variable in numbers]
    return readability.gm3m(np.concatenate(initial), np.concatenate(tuned)) if numbers else 1.0


def _contradictions(subject: Subject) -> float:
    """Pairs of the model's own rules that contradict each other, and of its rules and the prior ones."""
    own = len(subject.added.cancelling() if subject.model.adds_up else audit.contradictions(subject.model))
    return own + (len(audit.contradictions(subject.model, subject.prior)) if subject.prior else 0)


def _redundant_rules(subject: Subject) -> float:
    return len(
        redundant_among(subject.added) if subject.model.adds_up else audit.redundant_rules(subject.model)
    )


def read_prior(rules: Sequence[str], learner: Learner) -> Model:
    """Rules in the words of three terms or, where they need them, of five or seven."""
    for terms in (3, 5):
        with suppress(InputError):
            return audit.prior_rules(rules, learner.form.vocabulary(terms))
    return audit.prior_rules(rules, learner.form.vocabulary(7))


def _similarities(subject: Subject) -> list[float]:
    return [pair.similarity for pair in audit.neighbours(subject.model)]


OBJECTIVES: dict[str, Callable[[Subject], float]] = {
    "error": _error,
    "rules": lambda subject: subject.model.n_rules,
    "conditions": lambda subject: subject.model.n_conditions,
    "variables": lambda subject: len(_columns(subject)),
    "longest_rule": lambda subject: max((rule.n_conditions for rule in subject.model.rules), default=0),
    "cost": lambda subject: sum(
        subject.settings.column_costs.get(name, 0.0) for name in sorted(_columns(subject))
    ),
    "cofiring": lambda subject: readability.cofiring(subject.inference.firing, subject.examples.weight),
    "uncovered": lambda subject: readability.uncovered(subject.inference.firing, subject.examples.weight),
    "gm3m": _gm3m,
    "nauck": lambda subject: readability.nauck(subject.model),
    "inconsistency": lambda subject: audit.inconsistency(subject.model),
    "contradictions": _contradictions,
    "redundant_rules": _redundant_rules,
    "least_similarity": lambda subject: min(_similarities(subject), default=1.0),
    "most_similarity": lambda subject: max(_similarities(subject), default=0.0),
}


def _own(name: str, subject: Subject) -> float:
    """A user's function travels to workers as its name."""
    return float(resolve(name)(subject.model))


def expanded(names: Iterable[str], target: Target) -> tuple[str, ...]:
    """`class_errors` stands for the error of each class."""
    each = [f"{CLASS_ERROR}{label}" for label in target.classes] or ["class_errors"]
    return tuple(
        dict.fromkeys(part for name in names for part in (each if name == "class_errors" else [name]))
    )


def class_named(name: str, target: Target) -> int:
    """The position of the class whose error this is."""
    return target.by_class({name.removeprefix(CLASS_ERROR): True}, False).index(True)


def objective_named(name: str, target: Target) -> Callable[[Subject], float]:
    if name in OBJECTIVES:
        return OBJECTIVES[name]
    if name in MEASURES:
        return partial(Subject.measured, measure=measure_named(name, target))
    if name == "class_errors" or name.startswith(CLASS_ERROR):
        if not target.classes:
            raise InputError(f"{name} needs classes, but {target.name!r} is predicted as a number.")
        return partial(_class_error, class_named(name, target))
    if ":" not in name:
        raise unknown("objective", name, [*OBJECTIVES, "class_errors", *MEASURES])
    resolve(name)
    return partial(_own, name)
