"""Find what a reviewer would object to, from a printed model and its training rows alone. It uses none of our code."""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

FAULTS = (
    "a word holds for too many rows",
    "a phrase is true of every row",
    "a 0/1 column is not yes or no",
    "a whole column has a fractional limit",
    "a number has an exponent",
    "a rule singles out a handful",
    "two rules single out a handful",
    "two rules cancel",
    "a rule has no effect",
    "the coverage is misprinted",
    "an adjustment is not marked",
    "the rules are out of order",
)
_RULE = re.compile(r" *\d+\. IF (.*) THEN (.*?)((?: \[.*\])*)")


class PrintedRule(NamedTuple):
    label: str | None
    amount: float
    firing: np.ndarray
    columns: frozenset
    remarks: str


def _numbers(text, name, table):
    """A column's values as the text says to read them, and a function that reads one printed value."""
    about = re.search(
        rf"^    {re.escape(name)}: .*counts as (.*)(?:\n +its levels are 1 apart: (.*))?", text, re.M
    )
    if not about[2]:
        return table[name].astype(float).fillna(float(about[1])).to_numpy(), float
    levels = {level: float(at) for at, level in enumerate(about[2].split(" < "))}

    def read(value):
        past, _, level = value.rpartition(" past ")
        return levels[level] + float(past or 0)

    return table[name].map(levels).astype(float).fillna(read(about[1])).to_numpy(), read


def _degrees(text, condition, table, faults):
    name = max((each for each in table if condition.startswith(f"{each} is ")), key=len)
    phrase, column = condition[len(name) + 4 :], table[name]
    is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    if found := re.fullmatch(r"(.*) \(([01] up to .*)\)", phrase):
        values, read = _numbers(text, name, table)
        pieces = re.findall(r"([01]) (?:up to|at|from) (.*?)(?=, [01] |$)", found[2])
        points = [(read(at), float(degree)) for degree, places in pieces for at in places.split(" to ")]
        degrees = np.interp(values, *zip(*points, strict=True))
        most = {"low": 0.5, "high": 0.5, "fairly": 0.5, "very": 0.25, "extremely": 0.25}.get(
            found[1].split()[0], 1
        )
        faults += [FAULTS[0]] * bool((degrees >= 0.5).mean() > most + 1e-9)
        faults += [FAULTS[2]] * (is_number and set(column.dropna()) == {0, 1})
        is_whole = not is_number or (column.dropna() % 1 == 0).all()
        faults += [FAULTS[3]] * bool(is_whole and any(at % 1 for at, _ in points))
    elif is_number and phrase in ("yes", "no") and "Yes stands for 1" in text:
        degrees = _numbers(text, name, table)[0] == (phrase == "yes")
    else:
        is_negated = phrase.startswith(("not ", "neither "))
        listed = f" or {re.sub('^(not|neither) ', '', phrase).replace(' nor ', ' or ')} or ".lower()
        cells = column.map(
            lambda cell: "missing" if pd.isna(cell) else f"{cell:g}" if is_number else str(cell).strip()
        )
        cells = cells.replace(["", "NA", "?"], "missing")
        degrees = (
            cells.map({cell: f" or {cell.lower()} or " in listed for cell in set(cells)}).to_numpy()
            != is_negated
        )
    faults += [FAULTS[1]] * bool((degrees >= 0.5).all())
    return name, degrees.astype(float)


def printed_rules(text, table, faults):
    for found in filter(None, map(_RULE.fullmatch, text.split("\n"))):
        names, degrees = zip(
            *(_degrees(text, each, table, faults) for each in found[1].split(" AND ")), strict=True
        )
        said = re.search(r"(?:likely (.*) \()?([-+][\d.]+)\)?$", found[2])
        yield PrintedRule(said[1], float(said[2]), np.prod(degrees, axis=0), frozenset(names), found[3])


def faults_of(text, table, target):
    """One of FAULTS for each fault in a printed classifier, or in a regressor whose rules add up."""
    faults = [FAULTS[4]] * len(re.findall(r"\d[eE][-+]\d", text))
    rules, count = list(printed_rules(text, table, faults)), len(table)
    labels = target.astype(str).to_numpy()

    def floor(rule):
        own = (labels == rule.label).sum() if rule.label else count
        return min(8, count / 40, (count - own if rule.amount < 0 and target.nunique() == 2 else own) / 2)

    for rule in rules:
        holds = int((rule.firing >= 0.5 - 1e-12).sum())
        outcome = (labels == rule.label) if rule.label else target.to_numpy(float)
        faults += [FAULTS[5]] * bool(min(holds, count - holds) < floor(rule))
        least = 0.05 if rule.label else 0.01 * outcome.std()
        faults += [FAULTS[8]] * bool(abs(rule.amount) * np.ptp(rule.firing) < least)
        printed = int(re.search(r"covers (\d+)|$", rule.remarks)[1] or 0)
        faults += [FAULTS[9]] * (not (rule.firing > 0.5 + 1e-9).sum() <= printed <= holds)
        opposes = np.corrcoef(rule.firing, outcome)[0, 1] * np.sign(rule.amount) < -1e-6
        faults += [FAULTS[10]] * bool(opposes and "an adjustment for" not in rule.remarks)
    for one, other in combinations(rules, 2):
        correlation = np.corrcoef(one.firing, other.firing)[0, 1]
        if one.label == other.label and one.amount * other.amount * correlation < 0:
            differ = int(((one.firing >= 0.5) != (other.firing >= 0.5)).sum())
            faults += [FAULTS[6]] * bool(min(differ, count - differ) < min(floor(one), floor(other)))
            # Opposed rules on two similar columns measure their difference, and print as an adjustment.
            is_marked = one.columns.isdisjoint(other.columns) and "adjustment" in one.remarks + other.remarks
            faults += [FAULTS[7]] * bool(abs(correlation) >= 0.9 and not is_marked)
    weights = np.array([abs(rule.amount) * rule.firing.mean() for rule in rules])
    # Amounts are rounded after the rules are sorted.
    return faults + [FAULTS[11]] * int((weights[1:] > 1.25 * weights[:-1]).sum())
