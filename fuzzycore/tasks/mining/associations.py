"""Fuzzy association rules: a front of support, confidence, lift and length."""

import heapq
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import moocore
import numpy as np

from fuzzycore.decision.front import Front
from fuzzycore.errors import InputError
from fuzzycore.model.notes import grouped_notes, note
from fuzzycore.model.variable import Variable
from fuzzycore.tasks.mining.catalogue import attributes_of
from fuzzycore.tasks.mining.confirmation import Confirmed
from fuzzycore.tasks.mining.encoded_rows import Measures, distinct, in_order, lengths
from fuzzycore.tasks.mining.kernels import ATTRIBUTE, FIRST, RUNS, SUM_C
from fuzzycore.tasks.mining.options import AssociationOptions
from fuzzycore.tasks.mining.patterns import Patterns
from fuzzycore.tasks.mining.records import Records
from fuzzycore.tasks.mining.redundant_columns import equivalent_columns
from fuzzycore.tasks.mining.redundant_rules import RuleList
from fuzzycore.tasks.task import Members, Stage

log = logging.getLogger(__name__)

GRANULARITY = 5
# A conclusion that holds on more of the rows than this is too common to be of interest.
_MOST_COMMON = 0.9
# The beam search tries at most so many pairs of a conclusion and an attribute: of any conclusions, and of basic ones.
_USUAL_PAIRS, _MOST_PAIRS = 500_000, 16_000_000
# It extends this many of the best rules, by each of three criteria.
_BEAM_WIDTH = 100
# On a small table it also extends others, as many as it can by reading about this many cells.
_BEAM_CELLS = 6_000_000
# With fewer cells, chance makes the front rugged and extensions are cheap, so epochs are longer.
_SMALL_TABLE = 20_000
# The front is cut to the fewest rules that hold this share of its hypervolume.
_KEPT_VOLUME = 0.995
# Without its redundant rules a front may fall short of that, so it also ends where no rule adds this share.
_LEAST_GAIN = 0.0002
_MOST_DOMINATED = 15


class Associations(Patterns):
    """One search for all conclusions. A beam search gives its first members."""

    objectives = ("support", "confidence", "lift", "length")
    columns = (
        *("rule", "conclusion", *objectives),
        *("covers", "holds", "held_out_confidence", "p_value", "dominated"),
    )
    line_up = ("nsga2",)
    front_size = 200
    least_gain = 0.005

    @grouped_notes()
    def __init__(
        self,
        records: Records,
        variables: Sequence[Variable],
        parts: tuple[np.ndarray, np.ndarray],
        settings: AssociationOptions,
        files: Mapping[str, str],
    ) -> None:
        """`parts` are the searched and the held-out rows. `files` go to the run folder with the results."""
        noun, names = "item" if records.noun == "baskets" else "column", {each.column for each in variables}
        if len(names) < 2:
            found = f"only one usable {noun}, {names.pop()!r}" if names else f"no usable {noun}"
            raise InputError(f"There is {found}, and a rule needs two: one for IF and one for THEN.")
        super().__init__(
            [attribute for each in variables for attribute in attributes_of(each)],
            records.values,
            parts,
            settings,
        )
        catalogue, self.files, self.are_baskets = self.catalogue, files, noun == "item"
        self.generations = 3 if self.searched.positions.size < _SMALL_TABLE else 2
        self.usable, allowed = (
            self.wording.named(side, noun) for side in (settings.antecedents, settings.consequents)
        )
        if len(set(catalogue.column_of[self.usable | allowed])) < 2:
            raise InputError(f"Both sides allow only the same {noun}, and a rule needs two different ones.")
        if noun == "column" and not (settings.antecedents and settings.consequents):
            for first, second in equivalent_columns(records, variables, parts[0]):
                note(
                    "the same information as another",
                    f"{second!r} restates {first!r}, so no rule joins them.",
                )
                catalogue.column_of[catalogue.column_of == catalogue.column_numbers[second]] = (
                    catalogue.column_numbers[first]
                )
        selectors = np.flatnonzero(allowed)
        shares = self.searched.measure(selectors[:, None]).sums[:, SUM_C] / self.searched.count
        informative = (shares <= _MOST_COMMON) & (catalogue.table[selectors, RUNS] == 1)
        # A conclusion that the user spelled out stays, however common it is.
        alone = np.bincount(catalogue.column_of[selectors])[catalogue.column_of[selectors]] == 1
        informative |= alone & bool(settings.consequents)
        self.conclusions = selectors[informative] if informative.any() else selectors

    def objectives_of(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        return np.where(measures.promising[:, None], _objectives(rules, measures), [0, 0, -1, rules.shape[1]])

    def with_conclusions(self, rules: np.ndarray, stage: Stage) -> np.ndarray:
        rules[:, 0] = self.conclusions[self.conclusions.searchsorted(rules[:, 0]) % len(self.conclusions)]
        return rules

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """Doubling the lift is worth as much from 2 as from 20."""
        return np.column_stack([objectives[:, :2], -np.log(-objectives[:, 2]), objectives[:, 3]])

    def prepare(self) -> None:
        self.beam  # noqa: B018 (made once here, not by each worker)

    @cached_property
    def beam(self) -> tuple[np.ndarray, Measures]:
        """A beam search from every conclusion. It starts the islands, and finds rules that the front dominates."""
        rng, rows = np.random.default_rng(self.settings.seed), self.searched
        bases = self.empty_rules(self._beam_conclusions(rng))
        found, sums = [bases[:1]], [rows.measure(bases[:1]).sums]
        # For each rule, extending reads a sample of each attribute, measuring reads all rows, and Python adds 5,000.
        width = _BEAM_CELLS // (len(rows.positions) * min(rows.count, 2000) + 5 * rows.count + 5000)
        most_varied = max(_BEAM_WIDTH, self.settings.max_rules or 0)
        for depth in range(self.settings.longest_rule):
            tries = 4 if depth < 2 else 2
            if not len(rules := rows.extended(bases, self.usable, tries, tries, rng)):
                break
            measures = rows.measure(rules)
            found.append(rules)
            sums.append(measures.sums)
            varied = self._best_by_columns(rules, measures)[:most_varied]
            # Rank by support and lift, so that a rule's converse, which may extend better, ranks with it.
            ranks = moocore.pareto_rank(self.objectives_of(rules, measures)[:, [0, 2]])
            leading = np.r_[
                np.argsort(ranks, kind="stable")[:_BEAM_WIDTH],
                rng.permutation(np.flatnonzero(self.non_dominated(rules, measures)))[:_BEAM_WIDTH],
            ]
            bases = rules[np.unique(np.r_[varied, leading, rng.permutation(len(rules))[:width]])]
            if self.are_baskets and not depth:
                # A pair of items has the same z-score in both directions, and either may extend well.
                bases = distinct(np.concatenate([bases, self._converses(rules[varied])]))
        return np.concatenate(found), Measures(np.concatenate(sums), rows.count)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        rules, measures = self.beam
        members = Members(rules.astype(float), self.objectives_of(rules, measures))
        best = np.lexsort((-measures.z_score, ~self.non_dominated(rules, measures)))[: 2 * count]
        drawn = rng.uniform(*self.bounds(), (max(count - len(best), 1), rules.shape[1]))
        return Members.join([members.take(best), self.score(drawn, stage)])

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """The confirmed front, and dominated rules about other columns, with no redundant rule.

        The best rule for each set of columns comes before all other rules about the same columns.
        """
        found = self.confirmed(*self._candidates(archives[0].genomes.astype(np.int64)))
        if not len(found.rules):
            return replace(self.front_of(found), files=self.files)
        points = self.spread(_objectives(found.rules, found.measures))
        leads = moocore.is_nondominated(points, keep_weakly=True)
        listed = RuleList(found.rules, self.searched, self.held_out, self.are_baskets)
        _list_by_volume(listed, points, np.flatnonzero(leads), np.array([0, 0, 0, found.rules.shape[1] + 1]))
        self._list_dominated(listed, found)
        firsts = {listed.columns[at]: at for at in reversed(listed.positions)}
        shown = sorted(listed.positions, key=lambda at: firsts[listed.columns[at]] != at)
        chosen = np.array(shown[: self.settings.max_rules])
        return replace(self.front_of(found.take(chosen), dominated=~leads[chosen]), files=self.files)

    def _candidates(self, archive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rules to test, and their weights in Holm's correction: the front, and the clearest other rules."""
        beam_rules, measures = self.beam
        pool = distinct(np.concatenate([archive, beam_rules[self.non_dominated(beam_rules, measures)]]))
        front = pool[self.non_dominated(pool, self.searched.measure(pool))]
        order = self._best_by_columns(beam_rules, measures)
        others = beam_rules[order[measures.promising[order]]]
        first_mentions = np.unique(self.catalogue.column_of[others], return_index=True)[1] // others.shape[1]
        wanted = 3 * max(_MOST_DOMINATED, self.settings.max_rules or 0)
        ranks = np.union1d(np.arange(min(wanted, len(others))), first_mentions)
        # Each test makes the others harder to pass, so the rules far down the list get little weight.
        shares = np.minimum(3 * _MOST_DOMINATED / np.arange(1, len(ranks) + 1), 1) ** 3
        # A pair has one z-score for both directions. Test the more confident, and for items any that mostly holds.
        ways = np.array([others[ranks], self._converses(others[ranks])])
        confidence = np.array([self.searched.measure(rules).confidence for rules in ways])
        is_tested = (confidence == confidence.max(axis=0)) | (self.are_baskets & (confidence >= 0.5))
        rules, firsts = np.unique(
            in_order(np.concatenate([front, ways[is_tested]])), axis=0, return_index=True
        )
        return rules, np.r_[np.ones(len(front)), np.array([shares, shares])[is_tested]][firsts]

    def _converses(self, rules: np.ndarray) -> np.ndarray:
        """The rules, with each that has one condition turned into its converse if the user allows that."""
        turned = rules.copy()
        can_turn = (lengths(rules) == 2) & self.usable[rules[:, 0]] & np.isin(rules[:, 1], self.conclusions)
        turned[can_turn, :2] = rules[can_turn, 1::-1]
        return turned

    def _list_dominated(self, listed: RuleList, found: Confirmed) -> None:
        """Add the clearest rules about columns that no listed rule joins, then those about columns that none names.

        With `max_rules`, the list is filled up with any other set of columns, and then with pairs of items
        the other way round.
        """
        order = np.lexsort((-found.measures.confidence, -found.held_out.z_score.round(6))).tolist()
        sets, most = listed.columns, self.settings.max_rules or 0
        longest_list = len(listed.positions) + _MOST_DOMINATED
        for at in order:
            if len(listed.positions) < longest_list and not any(
                sets[at] <= sets[other] for other in listed.positions
            ):
                listed.add(at)
        named = set[int]().union(*(sets[at] for at in listed.positions))
        for at in order:
            if not sets[at] <= named and listed.add(at):
                named |= sets[at]
        joined = {sets[at] for at in listed.positions}
        for at in order:
            if len(joined) < most and sets[at] not in joined and listed.add(at):
                joined.add(sets[at])
        for at in order if self.are_baskets else ():
            if len(listed.positions) < most and len(sets[at]) == 2:
                listed.add(at)

    def _beam_conclusions(self, rng: np.random.Generator) -> np.ndarray:
        """The beam's conclusions: all, or on a wide table each category or item and each number's low and high half."""
        catalogue, selectors, attributes = (
            self.catalogue,
            rng.permutation(self.conclusions),
            len(self.catalogue.attributes),
        )
        first, last = catalogue.table[selectors, FIRST : FIRST + 2].T
        on = catalogue.table[selectors, ATTRIBUTE]
        width, single = (
            catalogue.extents[on, 2],
            np.array([a.term is not None or a.variable.is_category for a in catalogue.attributes]),
        )
        side = ((first == 0) | (last == width - 1)) & (last - first + 1 == width // 2)
        basic = (single[on] | side) & (catalogue.generalised[selectors] == selectors)
        if basic.sum() > (most := _MOST_PAIRS // attributes):
            log.warning(
                "With so many columns, the search starts from %d of %d conclusions. Name some with --then.",
                most,
                basic.sum(),
            )
        return selectors[
            np.argsort(~basic, kind="stable")[: min(max(basic.sum(), _USUAL_PAIRS // attributes, 1), most)]
        ]

    def _best_by_columns(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        """The index of the rule with the highest z-score for each set of columns, from the highest down."""
        order = np.argsort(-measures.z_score, kind="stable")
        sets = np.sort(self.catalogue.column_of[rules[order]], axis=1)
        by_set = np.lexsort(sets.T)
        return order[np.sort(by_set[np.diff(sets[by_set], axis=0, prepend=-2).any(axis=1)])]


def _objectives(rules: np.ndarray, measures: Measures) -> np.ndarray:
    return np.column_stack([-measures.support, -measures.confidence, -measures.lift, lengths(rules)])


def _list_by_volume(listed: RuleList, points: np.ndarray, front: np.ndarray, reference: np.ndarray) -> None:
    """Greedy subset selection: list the rule that adds most hypervolume, until hardly any volume is left."""
    whole, volume = moocore.hypervolume(points[front], ref=reference), 0.0
    # What a point adds can only shrink, so a stale figure is a bound, and few need working out again.
    queue = sorted(zip((-(reference - points[front]).prod(axis=1)).tolist(), front.tolist(), strict=True))
    while queue and volume < _KEPT_VOLUME * whole:
        _, at = heapq.heappop(queue)
        gain = moocore.hypervolume(points[[*listed.positions, at]], ref=reference) - volume
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, at))
        elif gain < _LEAST_GAIN * whole:
            break
        elif listed.add(at):
            volume += gain
