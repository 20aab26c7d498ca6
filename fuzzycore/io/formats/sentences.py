"""Parse a rule's text, in the one grammar that .rules, .fll and .fcl files and prior rules share."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar, cast, get_args

from fuzzycore.errors import InputError, unknown
from fuzzycore.io.formats.syntax import expected, number
from fuzzycore.model.logic import Clause, Hedge, HedgeWord
from fuzzycore.model.rule import Condition
from fuzzycore.model.variable import Variable

Found = TypeVar("Found")

_MAX_DEPTH = 32
MOST_WORDS = 20_000
_WORD = re.compile(r'"[^"]*"|[(),]|[^\s(),]+')
_ENDS = ("", "and", "or", "nor", "then", "with", "to", ")", ",")


class Names:
    """Finds names of one or more words, as they are written or else in another letter case."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        spelled = {" ".join(_WORD.findall(name)): name for name in self.names}
        self._found = {key.casefold(): name for key, name in spelled.items()} | spelled
        self._found |= {f'"{name}"': name for name in self.names}
        self._longest = min(max((key.count(" ") + 1 for key in spelled), default=1), 20)

    def match(self, words: list[str], at: int, followers: tuple[str, ...]) -> tuple[str, int] | None:
        """The longest name that starts at word `at` and has one of `followers` after it, and the
        position of its end.
        """
        for end in range(min(at + self._longest, len(words)), at, -1):
            key = " ".join(words[at:end])
            name = self._found.get(key) or self._found.get(key.casefold())
            if name and (words[end].lower() if end < len(words) else "") in followers:
                return name, end
        return None


class Vocabulary:
    """The variables that sentences may name."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.variables = {variable.name: variable for variable in variables}
        self.names = Names(self.variables)
        self.members = {name: Names(each.member_names) for name, each in self.variables.items()}


class Sentence:
    """A parser for one rule. Call `premise` for its antecedent, then `conclusions`, then `weight`."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._words, self._at = _WORD.findall(text.strip().removesuffix(";")), 0
        self._vocabulary = vocabulary
        self._conditions: list[Condition] = []
        self.joins: set[str] = set()  # which of "and" and "or" the premise uses
        if len(self._words) > MOST_WORDS:
            raise InputError(f"A rule has {len(self._words):,} words, and the limit is {MOST_WORDS:,}.")

    def premise(self) -> tuple[tuple[Condition, ...], Clause | None]:
        self._expect("if")
        part = self._joined("or", 0)
        self._expect("then", "AND, OR or THEN")
        conditions = tuple(self._conditions)
        is_plain = isinstance(part, int) or part == Clause("and", tuple(range(len(conditions))))
        return conditions, None if is_plain else cast(Clause, part)

    def conclusions(
        self, targets: Names, words: Mapping[str, Names]
    ) -> list[tuple[str, tuple[Hedge, ...], str]]:
        """For each consequent: its output, its hedges, and one of the output's `words` or else the text that
        is there.
        """
        found: list[tuple[str, tuple[Hedge, ...], str]] = []
        while not found or self._take("and") or self._take(","):
            target = self._subject(targets, "output")
            hedges, said = self._hedged(partial(self._name, words[target]))
            found.append((target, hedges, said or self._rest()))
        return found

    def weight(self) -> float:
        weight = number(self._next()) if self._take("with") else 1.0
        if self._peek():
            raise expected("AND, WITH or the end of the rule", self._next())
        return weight

    def _peek(self) -> str:
        return self._words[self._at].lower() if self._at < len(self._words) else ""

    def _next(self) -> str:
        self._at += 1
        return "".join(self._words[self._at - 1 : self._at])

    def _take(self, *words: str) -> bool:
        fits = tuple(word.lower() for word in self._words[self._at : self._at + len(words)]) == words
        self._at += fits * len(words)
        return fits

    def _expect(self, word: str, what: str = "") -> None:
        if not self._take(word):
            raise expected(what or word.upper(), self._next())

    def _name(self, names: Names, followers: tuple[str, ...] = _ENDS) -> str | None:
        name, self._at = names.match(self._words, self._at, followers) or (None, self._at)
        return name

    def _rest(self) -> str:
        """The words up to the end of this condition or conclusion."""
        start, depth = self._at, 0
        while self._peek() and (depth or self._peek() not in _ENDS):
            depth += {"(": 1, ")": -1}.get(self._next(), 0)
        if self._at == start:
            raise expected("a term", self._next())
        return " ".join(self._words[start : self._at])

    def _subject(self, names: Names, what: str) -> str:
        if name := self._name(names, ("is",)):
            self._at += 1
            return name
        start = self._at
        while self._peek() not in (*_ENDS, "is"):
            self._at += 1
        if self._peek() == "is" and self._at > start:
            raise unknown(what, " ".join(self._words[start : self._at])[:60], names.names)
        raise expected(
            f"the name of an {'input' if what == 'variable' else what} and IS", " ".join(self._words[start:])
        )

    def _joined(self, word: Literal["and", "or"], depth: int) -> int | Clause:
        parts: list[int | Clause] = []
        while not parts or self._take(word):
            parts.append(self._joined("and", depth) if word == "or" else self._part(depth))
        if word == "and":
            parts = [part for part in parts if part != Clause("and", ())]
        if len(parts) > 1:
            self.joins.add(word)
        return parts[0] if len(parts) == 1 else Clause(word, tuple(parts))

    def _part(self, depth: int) -> int | Clause:
        if depth > _MAX_DEPTH:
            raise InputError(f"A rule is nested more than {_MAX_DEPTH} deep.")
        if self._vocabulary.names.match(self._words, self._at, ("is",)):
            return self._condition()
        if self._take("always"):
            return Clause("and", ())
        if self._take("not"):
            part = self._part(depth + 1)
            if isinstance(part, Clause):
                return replace(part, negated=not part.negated)
            self._conditions[part] = replace(
                self._conditions[part], negated=not self._conditions[part].negated
            )
            return part
        if self._take("("):
            part = self._joined("or", depth + 1)
            self._expect(")", "AND, OR or a closing bracket")
            return part
        return self._condition()

    def _hedged(self, find: Callable[[], Found]) -> tuple[tuple[Hedge, ...], Found]:
        """Read hedges until `find` finds something.

        It is tried first, so that a term named "very low" has no hedge.
        """
        hedges: list[Hedge] = []
        while not (found := find()):
            if len(hedges) > _MAX_DEPTH:
                raise InputError(f"A term has more than {_MAX_DEPTH} hedges.")
            if self._take("power"):
                hedges.append(number(self._next()))
            elif self._peek() in get_args(HedgeWord):
                hedges.append(cast(HedgeWord, self._next().lower()))
            else:
                break
        return tuple(hedges), found

    def _condition(self) -> int | Clause:
        variable = self._vocabulary.variables[self._subject(self._vocabulary.names, "variable")]
        hedges, found = self._hedged(lambda: self._members(variable))
        if not (found or hedges) and variable.is_category and self._take("neither"):
            hedges, found = ("not",), self._members(variable, "nor")
        if not found:
            if not hedges and self._take("any"):
                return Clause("and", ())
            raise unknown(f"term of {variable.name!r} named", self._rest()[:60], variable.member_names)
        negated = hedges[:1] == ("not",)
        members = tuple(sorted({member for member in found if member is not None}))
        self._conditions.append(Condition(variable, members, None in found, negated, hedges[negated:]))
        return len(self._conditions) - 1

    def _members(self, variable: Variable, joint: str = "or") -> list[int | None]:
        """The positions of a term, a run of terms or some categories. None stands for "missing"."""
        found = self._run(variable)
        while found and self._peek() == joint:
            self._at += 1
            start = self._at
            more = self._run(variable)
            if not more or not (variable.is_category or more == [None]):
                self._at = start - 1
                break
            found += more
        return found

    def _run(self, variable: Variable) -> list[int | None]:
        names, start = self._vocabulary.members[variable.name], self._at
        if first := self._name(names):
            last = self._name(names) if self._take("to") else first
            if last is None:
                raise unknown(f"term of {variable.name!r} named", self._rest()[:60], names.names)
            low, high = sorted((variable.member(first), variable.member(last)))
            return list(range(low, high + 1))
        upwards = self._take("at", "least")
        if (upwards or self._take("at", "most")) and not variable.is_category and (end := self._name(names)):
            at = variable.member(end)
            return list(range(at, len(variable.terms)) if upwards else range(at + 1))
        self._at = start
        return [None] if self._name(_MISSING) else []


_MISSING = Names(["missing"])
