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
from fuzzycore.tasks.mining.catalogue import axes_of
from fuzzycore.tasks.mining.confirmation import Confirmed
from fuzzycore.tasks.mining.kernels import AXIS, FIRST, RUNS, SUM_C
from fuzzycore.tasks.mining.options import AssociationOptions
from fuzzycore.tasks.mining.patterns import Patterns
from fuzzycore.tasks.mining.records import Records
from fuzzycore.tasks.mining.repeats import Listed
from fuzzycore.tasks.mining.rows import Measures, distinct, in_order, lengths
from fuzzycore.tasks.mining.twins import twins
from fuzzycore.tasks.task import Members, Stage

log = logging.getLogger(__name__)

GRANULARITY = 5
# A conclusion that holds on more of the rows than this goes without saying.
_COMMONPLACE = 0.9
# The survey's limits, in pairs of a conclusion and an axis: for all conclusions, and for the basic ones.
_USUAL_PAIRS, _MOST_PAIRS = 500_000, 16_000_000
# It extends this many of the best rules, by each of three criteria.
_SURVEY_WIDTH = 100
# On a small table it also extends others, as many as it can by reading about this many cells.
_SURVEY_CELLS = 6_000_000
# With fewer cells, chance makes the front rugged and sweeps are cheap, so epochs are longer.
_SMALL_TABLE = 20_000
# The front is cut to the fewest rules that hold this share of its hypervolume.
_KEPT_VOLUME = 0.995
# Without its repeats a front may fall short of that, so it also ends where no rule adds this share.
_LEAST_GAIN = 0.0002
_MOST_DOMINATED = 15


class Associations(Patterns):
    objectives = ("support", "confidence", "lift", "length")
    columns = (
        *("rule", "conclusion", *objectives),
        *("covers", "held_out_confidence", "p_value", "dominated"),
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
        """`files` go to the run folder with the results."""
        noun, names = "item" if records.noun == "baskets" else "column", {each.column for each in variables}
        if len(names) < 2:
            found = f"only one usable {noun}, {names.pop()!r}" if names else f"no usable {noun}"
            raise InputError(f"There is {found}, and a rule needs two: one for IF and one for THEN.")
        super().__init__(
            [axis for each in variables for axis in axes_of(each)], records.values, parts, settings
        )
        catalogue, self.files, self.are_baskets = self.catalogue, files, noun == "item"
        self.generations = 3 if self.searched.positions.size < _SMALL_TABLE else 2
        self.usable, allowed = (
            catalogue.named(side, noun) for side in (settings.antecedents, settings.consequents)
        )
        if len(set(catalogue.family[self.usable | allowed])) < 2:
            raise InputError(f"Both sides allow only the same {noun}, and a rule needs two different ones.")
        if noun == "column" and not (settings.antecedents and settings.consequents):
            for first, second in twins(records, variables, parts[0]):
                note("a twin", f"{second!r} restates {first!r}, so no rule joins them.")
                catalogue.family[catalogue.family == catalogue.families[second]] = catalogue.families[first]
        lines = np.flatnonzero(allowed)
        shares = self.searched.measure(lines[:, None]).sums[:, SUM_C] / self.searched.count
        telling = (shares <= _COMMONPLACE) & (catalogue.table[lines, RUNS] == 1)
        # A conclusion that the user spelled out stays, however common it is.
        alone = np.bincount(catalogue.family[lines])[catalogue.family[lines]] == 1
        telling |= alone & bool(settings.consequents)
        self.conclusions = lines[telling] if telling.any() else lines

    def rate(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        return np.where(measures.promising[:, None], _objectives(rules, measures), [0, 0, -1, rules.shape[1]])

    def concluding(self, rules: np.ndarray, stage: Stage) -> np.ndarray:
        rules[:, 0] = self.conclusions[self.conclusions.searchsorted(rules[:, 0]) % len(self.conclusions)]
        return rules

    def spread(self, objectives: np.ndarray) -> np.ndarray:
        """Doubling the lift is worth as much from 2 as from 20."""
        return np.column_stack([objectives[:, :2], -np.log(-objectives[:, 2]), objectives[:, 3]])

    def prepare(self) -> None:
        self.survey  # noqa: B018 (made once here, not by each worker)

    @cached_property
    def survey(self) -> tuple[np.ndarray, Measures]:
        """A beam search from every conclusion. It starts the islands, and finds patterns that the front hides."""
        rng, rows = np.random.default_rng(self.settings.seed), self.searched
        bases = self.bare(self._surveyed(rng))
        found, sums = [bases[:1]], [rows.measure(bases[:1]).sums]
        # A sweep reads a sample on each axis, measuring reads all rows, and Python costs as much as 5,000 cells.
        width = _SURVEY_CELLS // (len(rows.positions) * min(rows.count, 2000) + 5 * rows.count + 5000)
        most_varied = max(_SURVEY_WIDTH, self.settings.max_rules or 0)
        for depth in range(self.settings.longest_rule):
            tries = 4 if depth < 2 else 2
            if not len(rules := rows.extended(bases, self.usable, tries, tries, rng)):
                break
            measures = rows.measure(rules)
            found.append(rules)
            sums.append(measures.sums)
            varied = self._first_of_their_columns(rules, measures)[:most_varied]
            # A rule hides its converse, which has the same support and lift but may grow into something better.
            ranks = moocore.pareto_rank(self.rate(rules, measures)[:, [0, 2]])
            leading = np.r_[
                np.argsort(ranks, kind="stable")[:_SURVEY_WIDTH],
                rng.permutation(np.flatnonzero(self.leading(rules, measures)))[:_SURVEY_WIDTH],
            ]
            bases = rules[np.unique(np.r_[varied, leading, rng.permutation(len(rules))[:width]])]
            if self.are_baskets and not depth:
                # A pair of items is equally clear both ways, and either way may grow.
                bases = distinct(np.concatenate([bases, self._turned(rules[varied])]))
        return np.concatenate(found), Measures(np.concatenate(sums), rows.count)

    def start(self, count: int, stage: Stage, rng: np.random.Generator) -> Members:
        rules, measures = self.survey
        members = Members(rules.astype(float), self.rate(rules, measures))
        best = np.lexsort((-measures.surprise, ~self.leading(rules, measures)))[: 2 * count]
        drawn = rng.uniform(*self.bounds(), (max(count - len(best), 1), rules.shape[1]))
        return Members.join([members.take(best), self.score(drawn, stage)])

    def conclude(self, archives: Sequence[Members], sample: int) -> Front:
        """The confirmed front, and dominated rules about other columns, with no repeats.

        The best rule for each set of columns comes before all other rules about the same columns.
        """
        found = self.confirmed(*self._candidates(archives[0].genomes.astype(np.int64)))
        if not len(found.rules):
            return replace(self.front_of(found), files=self.files)
        points = self.spread(_objectives(found.rules, found.measures))
        leads = moocore.is_nondominated(points, keep_weakly=True)
        listed = Listed(found.rules, self.searched, self.unseen, self.are_baskets)
        _list_by_volume(listed, points, np.flatnonzero(leads), np.array([0, 0, 0, found.rules.shape[1] + 1]))
        self._list_dominated(listed, found)
        firsts = {listed.columns[at]: at for at in reversed(listed.positions)}
        shown = sorted(listed.positions, key=lambda at: firsts[listed.columns[at]] != at)
        chosen = np.array(shown[: self.settings.max_rules])
        return replace(self.front_of(found.take(chosen), dominated=~leads[chosen]), files=self.files)

    def _candidates(self, archive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rules to test, and their shares of the risk: the front, and the clearest rules that it hides."""
        surveyed, measures = self.survey
        pool = distinct(np.concatenate([archive, surveyed[self.leading(surveyed, measures)]]))
        front = pool[self.leading(pool, self.searched.measure(pool))]
        order = self._first_of_their_columns(surveyed, measures)
        hidden = surveyed[order[measures.promising[order]]]
        first_mentions = np.unique(self.catalogue.family[hidden], return_index=True)[1] // hidden.shape[1]
        wanted = 3 * max(_MOST_DOMINATED, self.settings.max_rules or 0)
        ranks = np.union1d(np.arange(min(wanted, len(hidden))), first_mentions)
        # Each test makes the others harder to pass, so a long tail gets little of the risk.
        shares = np.minimum(3 * _MOST_DOMINATED / np.arange(1, len(ranks) + 1), 1) ** 3
        # A pair is equally clear both ways. Test the more confident way, and for items any that mostly holds.
        ways = np.array([hidden[ranks], self._turned(hidden[ranks])])
        confidence = np.array([self.searched.measure(rules).confidence for rules in ways])
        is_tested = (confidence == confidence.max(axis=0)) | (self.are_baskets & (confidence >= 0.5))
        rules, firsts = np.unique(
            in_order(np.concatenate([front, ways[is_tested]])), axis=0, return_index=True
        )
        return rules, np.r_[np.ones(len(front)), np.array([shares, shares])[is_tested]][firsts]

    def _turned(self, rules: np.ndarray) -> np.ndarray:
        """The rules, with each that has one condition turned into its converse if the user allows that."""
        turned = rules.copy()
        can_turn = (lengths(rules) == 2) & self.usable[rules[:, 0]] & np.isin(rules[:, 1], self.conclusions)
        turned[can_turn, :2] = rules[can_turn, 1::-1]
        return turned

    def _list_dominated(self, listed: Listed, found: Confirmed) -> None:
        """Add the clearest rules about columns that no listed rule joins, then those about columns that none names.

        With `max_rules`, the list is filled up with any other set of columns, and then with pairs of items
        the other way round.
        """
        order = np.lexsort((-found.measures.confidence, -found.held_out.surprise.round(6))).tolist()
        sets, most = listed.columns, self.settings.max_rules or 0
        room = len(listed.positions) + _MOST_DOMINATED
        for at in order:
            if len(listed.positions) < room and not any(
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

    def _surveyed(self, rng: np.random.Generator) -> np.ndarray:
        """Every conclusion, or on a wide table the basic ones: each category or item, and a number's two sides."""
        catalogue, lines, axes = self.catalogue, rng.permutation(self.conclusions), len(self.catalogue.axes)
        first, last = catalogue.table[lines, FIRST : FIRST + 2].T
        on = catalogue.table[lines, AXIS]
        width, single = (
            catalogue.spans[on, 2],
            np.array([a.term is not None or a.variable.is_category for a in catalogue.axes]),
        )
        side = ((first == 0) | (last == width - 1)) & (last - first + 1 == width // 2)
        basic = (single[on] | side) & (catalogue.vaguer[lines] == lines)
        if basic.sum() > (most := _MOST_PAIRS // axes):
            log.warning(
                "With so many columns, the search starts from %d of %d conclusions. Name some with --then.",
                most,
                basic.sum(),
            )
        return lines[
            np.argsort(~basic, kind="stable")[: min(max(basic.sum(), _USUAL_PAIRS // axes, 1), most)]
        ]

    def _first_of_their_columns(self, rules: np.ndarray, measures: Measures) -> np.ndarray:
        """The positions of the clearest rule for each set of columns, clearest first."""
        order = np.argsort(-measures.surprise, kind="stable")
        sets = np.sort(self.catalogue.family[rules[order]], axis=1)
        by_set = np.lexsort(sets.T)
        return order[np.sort(by_set[np.diff(sets[by_set], axis=0, prepend=-2).any(axis=1)])]


def _objectives(rules: np.ndarray, measures: Measures) -> np.ndarray:
    return np.column_stack([-measures.support, -measures.confidence, -measures.lift, lengths(rules)])


def _list_by_volume(listed: Listed, points: np.ndarray, front: np.ndarray, reference: np.ndarray) -> None:
    """List rules of the front, each adding most to the hypervolume of those before it, until hardly any is left."""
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
