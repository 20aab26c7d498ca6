"""A model in the simple form that other tools' formats can hold. The writers of .fll, .fcl and .fis start from it."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from fuzzycore.errors import Inexpressible
from fuzzycore.io.formats.metadata import metadata_comment
from fuzzycore.io.formats.syntax import spelling
from fuzzycore.model.logic import Hedge, Logic
from fuzzycore.model.output import Output
from fuzzycore.model.rule import Rule
from fuzzycore.model.term import CRISP, Term
from fuzzycore.model.variable import Variable

_SCALE = 1e100
_POWERS: dict[Hedge, tuple[Hedge, ...]] = {0.5: ("somewhat",), 2.0: ("very",), 4.0: ("very", "very")}


@dataclass
class FlatSystem:
    """Inputs, outputs and rules with simple names. Each condition names one term, and no bracket has NOT before it.

    `metadata` are the comments that record what the format has no place for.
    """

    name: str
    inputs: list[Variable]
    outputs: list[Output]
    defaults: list[float]
    rules: list[Rule]
    metadata: list[str]

    @property
    def input_names(self) -> list[str]:
        return [variable.name for variable in self.inputs]

    def blocks(self) -> list[tuple[Logic, list[Rule]]]:
        """Runs of rules that share their logic."""
        return [(logic, list(rules)) for logic, rules in groupby(self.rules, lambda rule: rule.logic)]

    def sentence(self, rule: Rule) -> str:
        """A rule as text. Its keywords are in lower case, since FuzzyLite reads no other."""
        conditions = [
            _proposition(each.variable.name, each.all_hedges, each.terms[0]) for each in rule.conditions
        ]
        conclusions = " and ".join(
            _proposition(each.target, each.hedges, each.term) for each in rule.conclusions
        )
        premise = re.sub(r"\b(AND|OR)\b", lambda word: word[0].lower(), rule.clause.text(conditions))
        premise = re.sub(r"\balways\b", f"{self.inputs[0].name} is any", premise)
        return f"if {premise} then {conclusions}" + f" with {rule.weight!r}" * (rule.weight != 1)

    def scale_weights_for_gaussians(self) -> None:
        """Multiply the weights of a scatter partition's rules by one large factor, which leaves the average
        unchanged.

        FuzzyLite takes a strength below 1e-6 for 0, but the tail of a Gaussian can still decide a weighted
        average.
        """
        said = [each for rule in self.rules for each in rule.conclusions]
        if (
            {each.terms[0].shape for rule in self.rules for each in rule.conditions} - {"points"}
            == {"gaussian"}
            and {(each.defuzzifier, each.aggregation) for each in self.outputs}
            == {("weighted average", "sum")}
            and all(each.term.shape in CRISP and not each.hedges for each in said)
            and not any(rule.logic.threshold for rule in self.rules)
        ):
            self.rules = [replace(rule, weight=rule.weight * _SCALE) for rule in self.rules]
            self.metadata.append(metadata_comment("scale", "rules", _SCALE))

    def record_unsupported(self, what: str, name: str, value: str | float, note: str) -> None:
        """Record in the metadata a setting that the format has no place for, and log `note` as a warning."""
        self.metadata.append(metadata_comment(what, name, value))
        logging.getLogger(__name__).warning(note)

    def record_resolution(self, output: Output) -> None:
        if output.is_sampled:
            note = f"Other tools sample {output.name!r} at their own resolution. Ours is {output.resolution}."
            self.record_unsupported("resolution", output.name, output.resolution, note)

    def defuzzifier(self, output: Output, names: Mapping[str, str]) -> str:
        """The format's name for the output's defuzzifier. Tools differ on the mean of a maximum in several parts."""
        defuzzifier: str = output.defuzzifier
        if defuzzifier not in names.values():
            (defuzzifier,) = {"mean of maximum", "middle of first maximum"} - {defuzzifier}
            note = f"Other tools may take the {defuzzifier} of {output.name!r}, not the {output.defuzzifier}."
            self.record_unsupported("defuzzifier", output.name, output.defuzzifier, note)
        return spelling("defuzzifier", defuzzifier, names)

    def comments(self, mark: str, threshold: float = 0.0) -> list[str]:
        """The metadata as lines that start with `mark`. `threshold` is what our reader of this format assumes."""
        found = {rule.logic.threshold for rule in self.rules} or {threshold}
        if len(found) > 1:
            raise Inexpressible("it has one threshold for the strengths of all rules.")
        metadata = self.metadata + [
            metadata_comment("threshold", "rules", each) for each in found - {threshold}
        ]
        return [f"{mark} {each}" for each in metadata]


def _proposition(name: str, hedges: Iterable[Hedge], term: Term) -> str:
    words = [word for hedge in hedges for word in _POWERS.get(hedge, (hedge,))]
    for word in words:
        if not isinstance(word, str):
            raise Inexpressible(f"it has no hedge for the power {word:g}, as on {name!r}.")
    return " ".join([name, "is", *map(str, words), term.name])
