"""The search for a controller's rules, terms and filter."""

from collections.abc import Callable, Sequence

import numpy as np

from fuzzycore.tasks.control.genes import perturbed, similar_mates, with_filter
from fuzzycore.tasks.control.learning.decoding import Decoder
from fuzzycore.tasks.control.learning.encoding import ControllerEncoding, RuleBase
from fuzzycore.tasks.control.learning.mutation import Mutation, rules_on
from fuzzycore.tasks.control.learning.numbers import Numbers
from fuzzycore.tasks.control.learning.version_1 import from_version_1
from fuzzycore.tasks.control.loop import DERIVED, LoopSettings
from fuzzycore.tasks.control.options import ControllerOptions
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator
from fuzzycore.tasks.task import Members, Parents, Stage


class RuleLearning(ControllerSearch):
    """Learns up to `max_rules` rules on these `inputs`, each with up to `longest_rule` conditions."""

    def __init__(
        self,
        evaluator: Evaluator,
        plant: Plant,
        loop: LoopSettings,
        inputs: Sequence[str],
        options: ControllerOptions,
        max_rules: int,
        longest_rule: int,
    ) -> None:
        # Away from a command of 0, only the errors are sure to change sign with the command's departure.
        mirrors = (
            not loop.rest.any() or all(name.endswith(DERIVED[1:]) for name in inputs) or plant.parity > 0
        )
        symmetric = plant.symmetric and mirrors if options.symmetric is None else options.symmetric
        derivatives = plant.feedback[len(plant.signals) :][DERIVED.index("change") :: len(DERIVED)]
        self.inputs, self.loop, self._is_bang_bang = tuple(inputs), loop, plant.is_bang_bang
        self.tunes_filter = options.filter is None and not set(inputs).isdisjoint(derivatives)
        # Where a good command changes sign with the inputs, it is close to linear in them, and gains mean something.
        self._has_gains = plant.parity < 0
        # A local search that keeps the gains cannot steepen a rule whose amount is at its limit.
        self._keeps_gains = self._has_gains and not plant.is_bang_bang
        ranges = np.array([plant.ranges[name] for name in inputs], float)
        self.encoding = ControllerEncoding(
            ranges, len(plant.commands), max_rules, longest_rule, plant.parity * symmetric
        )
        self.decoder = Decoder(self.encoding, plant, inputs, loop)
        super().__init__(evaluator, self.encoding.lower, self.encoding.upper)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        mutation = Mutation(self.encoding, rng)
        bases = [self._first_rules(mutation, rng.random()) for _ in range(count)]
        return self.score(np.array([self.encoding.pack(base) for base in bases]), stage)

    def vary(self, parents: Parents, rivals: np.ndarray, stage: Stage, rng: np.random.Generator) -> Members:
        """A quarter of the children get a change of structure, and so do all that are to stray as far as possible."""
        mutation, count, children = Mutation(self.encoding, rng), len(parents.genomes), []
        pool = self.encoding.repaired(np.concatenate([parents.genomes, parents.mates]))
        mates = similar_mates(pool / (self.upper - self.lower), rng)
        for genome, mate, strength in zip(pool[:count], pool[mates], parents.strengths, strict=True):
            base = self.encoding.unpack(genome)
            if strength == 1 or not base.rules or rng.random() < 0.25:
                mutation.restructure(base, len(self.decoder.decode(base).rules), self._is_bang_bang)
            else:
                base = self._recombined(base, self.encoding.unpack(mate), rng)
            children.append(self.encoding.pack(base))
        return self.score(np.array(children), stage)

    def score(self, genomes: np.ndarray, stage: Stage) -> Members:
        return super().score(self.encoding.repaired(genomes), stage)

    def controller(self, genome: np.ndarray) -> Controller:
        base = self.encoding.unpack(genome)
        decoded, loop = (
            self.decoder.decode(base),
            with_filter(self.loop, base.filter) if self.tunes_filter else self.loop,
        )
        return Controller(
            self.decoder.law(decoded), loop, rules=decoded.n_rules, conditions=decoded.n_conditions
        )

    def result(self, genome: np.ndarray) -> Controller:
        model = self.decoder.model(self.decoder.decode(self.encoding.unpack(genome)))
        return self.controller(genome)._replace(model=model)

    def numbers(self, genome: np.ndarray, stage: Stage) -> tuple[np.ndarray, Callable[..., np.ndarray]]:
        base = self.encoding.unpack(self.encoding.repaired(genome[None])[0])
        numbers = Numbers(self.encoding, base, self.tunes_filter)
        return numbers.of(base), lambda changed: self.encoding.pack(
            numbers.applied(changed, self._keeps_gains)
        )

    def migrated(self, genomes: np.ndarray, stage: Stage) -> np.ndarray:
        return np.array(
            [self.encoding.pack(from_version_1(self.encoding, genome)) for genome in genomes]
        ).reshape(-1, len(self.lower))

    def _first_rules(self, mutation: Mutation, draw: float) -> RuleBase:
        signed = self.encoding.signed
        if not (self._has_gains and signed.any()) or draw > 0.9:
            return mutation.random_rules()
        can_schedule = not signed.all() and self.encoding.longest_rule > 1
        return mutation.gain_scheduled() if can_schedule and draw < 0.6 else mutation.piecewise_linear()

    def _recombined(self, base: RuleBase, mate: RuleBase, rng: np.random.Generator) -> RuleBase:
        """A child by crossover with the mate, or by a mutation of its numbers. `base` may be changed."""
        draw, at = rng.random(), int(rng.integers(len(self.inputs)))
        if draw < 0.08:
            # One input's terms, and the rules that test nothing else, come from the mate.
            base.peaks[at] = mate.peaks[at] if mate.peaks[at].any() else base.peaks[at]
            others = [rule for rule in base.rules if rule.conditions.keys() != {at}]
            base.rules = [*others, *(mate.rules[number] for number in rules_on(mate, at))][
                : self.encoding.max_rules
            ]
        elif draw < 0.24:
            # A change of gain: of the whole controller, or on one input.
            factor = rng.lognormal(0, 0.6 * 0.1 ** rng.random())
            for number in range(len(base.rules)) if rng.random() < 0.3 else rules_on(base, at):
                base.rules[number] = base.rules[number]._replace(amounts=factor * base.rules[number].amounts)
        elif draw < 0.28:
            base.peaks[at] = np.clip(base.peaks[at] + rng.normal(0, 0.1 * 0.05 ** rng.random()), 0, 1)
        else:
            numbers = Numbers(self.encoding, base, self.tunes_filter)
            changed = perturbed(numbers.of(base), numbers.of(mate), rng)
            return numbers.applied(changed, self._has_gains and rng.random() < 0.5)
        return base
