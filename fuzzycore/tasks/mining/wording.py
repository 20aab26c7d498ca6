"""The words of mined conditions, which are named for the share of the rows that they hold for."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from fuzzycore.data.column_values import ColumnValues
from fuzzycore.data.columns.categories import category_key
from fuzzycore.data.wording import named_terms
from fuzzycore.errors import InputError, unknown
from fuzzycore.model.rule import Condition
from fuzzycore.tasks.mining.catalogue import Catalogue
from fuzzycore.tasks.mining.encoded_rows import EncodedRows
from fuzzycore.tasks.mining.kernels import ATTRIBUTE


class Wording:
    """`parts` are all the rows. Learned triangles keep their words, and so do the variables in `own_terms`."""

    def __init__(
        self, catalogue: Catalogue, parts: Sequence[EncodedRows], own_terms: Collection[str]
    ) -> None:
        self.catalogue, self.parts, self.own_terms = catalogue, parts, own_terms
        self._worded: dict[int, Condition] = {}

    def condition(self, selector: int) -> Condition:
        plain, at = self.catalogue.condition(selector), int(self.catalogue.table[selector, ATTRIBUTE])
        if not plain.variable.is_partition or plain.variable.name in self.own_terms:
            return plain
        if selector not in self._worded:
            self._word_attribute(at)
        return self._worded[selector]

    def named(self, names: Sequence[str], noun: str) -> np.ndarray:
        """Whether the user's `names` allow each selector. NAME allows all on that column, and NAME=WORD only one."""
        catalogue = self.catalogue
        allowed = np.full(len(catalogue), not names)
        for name in names:
            column, _, word = (name, "", "") if name in catalogue.column_numbers else name.rpartition("=")
            if column not in catalogue.column_numbers:
                raise unknown(f"usable {noun}", column or name, catalogue.column_numbers)
            if not word and name != column:
                raise InputError(f"{name!r} names no term or category after its '='.")
            selectors = np.flatnonzero(catalogue.column_of == catalogue.column_numbers[column]).tolist()
            allowed[self._with_word(selectors, word, column) if word else selectors] = True
        allowed[0] = False
        return allowed

    def _with_word(self, selectors: list[int], word: str, column: str) -> list[int]:
        """A word is one that rules print, or else a place in the partition, such as "medium" or "at least high"."""
        known = []
        for conditions in (map(self.condition, selectors), map(self.catalogue.condition, selectors)):
            words = [each.words.removeprefix(f"{each.variable.name} is ") for each in conditions]
            if found := [
                at
                for at, own in zip(selectors, words, strict=True)
                if category_key(own) == category_key(word)
            ]:
                return found
            known += words
        raise unknown(f"term or category of {column!r} named", word, dict.fromkeys(known))

    def _word_attribute(self, at: int) -> None:
        variable, selectors = self.catalogue.attributes[at].variable, range(*self.catalogue.extents[at, :2])
        positions = np.concatenate([part.positions[at] for part in self.parts])
        peaks = [term.peak for term in variable.terms]
        values = np.interp(positions[positions >= 0], range(len(peaks)), peaks)
        # Positions are float32, which blurs whole numbers.
        whole = np.abs(values - values.round()).max() < 1e-4 * min(1, np.ptp(peaks))
        column = ColumnValues(variable, values.round() if whole else values, np.ones(len(values)))
        shapes = [self.catalogue.condition(selector).corners for selector in selectors]
        terms = named_terms(column, shapes, is_plain=True)
        worded = replace(variable, terms=tuple(terms.values()))
        for selector, corners in zip(selectors, shapes, strict=True):
            self._worded[selector] = Condition(worded, (list(terms).index(corners),))
