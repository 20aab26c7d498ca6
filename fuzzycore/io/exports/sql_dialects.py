"""What each database spells or computes in its own way.

These are written out, and not left to a transpiler, because most differences are in meaning: PostgreSQL raises an
error where a product underflows, and MySQL compares text without regard to case and trims words, not letters.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Literal

from fuzzycore.errors import Inexpressible, InputError, unknown
from fuzzycore.model.formula import Expression
from fuzzycore.model.rule import Label

Side = Literal["", "L", "R"]
# The natural logarithms of the least and the greatest double, a little within them.
_UNDERFLOW, _OVERFLOW = -744.0, 709.0


def number_literal(value: float) -> str:
    """A number with an exponent. Without one, DuckDB and MySQL would compute in decimals of a fixed width."""
    text = repr(float(value))
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the null character in {text!r}. Rename it and fit again.")
    return mark + text.replace(mark, mark * 2) + mark


class Dialect:
    """The SQL that SQLite and DuckDB share. Methods take and give pieces of SQL, unless they say otherwise."""

    title = "SQLite or DuckDB"
    infinity = "CAST('9e999' AS DOUBLE PRECISION)"
    tells_case_in_names = False
    numbers_rows_in_order = True
    most_stages = 1000

    def name(self, name: str) -> str:
        return _quoted(name, '"')

    def string(self, text: str) -> str:
        """The literal for a text."""
        return _quoted(text, "'")

    def literal(self, label: Label) -> str:
        if isinstance(label, str):
            return self.string(label)
        return number_literal(label) if isinstance(label, float) else str(label).upper()

    def among(self, sql: str, choices: Iterable[str]) -> str:
        return f"{sql} IN ({', '.join(map(self.string, choices))})"

    def replaced(self, sql: str, pairs: Iterable[tuple[str, str]]) -> str:
        return reduce(lambda sql, pair: f"REPLACE({sql}, {', '.join(map(self.string, pair))})", pairs, sql)

    def real(self, sql: str) -> str:
        return f"CAST({sql} AS DOUBLE PRECISION)"

    def step(self, sql: str) -> str:
        """A step of inference, which has to give a double."""
        return sql

    def text(self, column: str) -> str:
        return f"CAST({column} AS TEXT)"

    def number(self, column: str) -> str:
        """A column's number, from the column itself, since SQLite's text of it has 15 digits only."""
        return self.real(column)

    def is_typed(self, column: str) -> str:
        return f"LOWER(TYPEOF({column})) NOT IN ('text', 'varchar')"

    def trim(self, sql: str, letters: str, side: Side = "") -> str:
        return f"{side}TRIM({sql}, '{letters}')"

    def position(self, sql: str, part: str) -> str:
        return f"INSTR({sql}, '{part}')"

    def joined(self, first: str, second: str) -> str:
        return f"{first} || {second}"

    def table(self, rows: Iterable[Sequence[str]]) -> str:
        return "VALUES\n  " + ",\n  ".join(f"({', '.join(row)})" for row in rows)

    def guarded(self, expression: Expression, has_curves: bool) -> Expression:
        """The expression in a form that raises no error. Only curves give degrees near the least double."""
        return expression


def _log_size(operand: Expression) -> Expression:
    return ("log", ("+", ("abs", operand), 5e-324))


def _bounded_power(base: Expression, power: Expression) -> Expression:
    size = ("*", power, _log_size(base))
    return ("case", ("<", size, _UNDERFLOW), 0, ("<", _OVERFLOW, size), 1e300, ("pow", base, power))


class _PostgreSQL(Dialect):
    title = "PostgreSQL"
    infinity = "CAST('Infinity' AS DOUBLE PRECISION)"
    tells_case_in_names = True

    def string(self, text: str) -> str:
        """An escape string means the same whatever standard_conforming_strings is set to."""
        return "E" * ("\\" in text) + _quoted(text.replace("\\", "\\\\"), "'")

    def step(self, sql: str) -> str:
        """A choice between literals would be a decimal."""
        return self.real(sql)

    def number(self, column: str) -> str:
        """By way of text, since a boolean has no cast to a double."""
        return self.real(self.text(column))

    def is_typed(self, column: str) -> str:
        return f"CAST(PG_TYPEOF({column}) AS TEXT) NOT IN ('text', 'character varying', 'character')"

    def position(self, sql: str, part: str) -> str:
        return f"STRPOS({sql}, '{part}')"

    def table(self, rows: Iterable[Sequence[str]]) -> str:
        first, *others = rows
        return super().table([list(map(self.real, first)), *others])

    def guarded(self, expression: Expression, has_curves: bool) -> Expression:
        if not isinstance(expression, tuple):
            return expression
        operator, *plain = expression
        operands = [self.guarded(each, has_curves) for each in plain]
        if operator == "exp":
            return ("case", ("<", operands[0], _UNDERFLOW), 0, ("exp", *operands))
        if operator == "pow":
            return _bounded_power(*operands)
        varying = sum(not isinstance(each, float | int) for each in operands)
        if operator == "*" and varying >= (1 if has_curves else 2):
            size: Expression = ("+", *map(_log_size, operands))
        elif operator == "/" and varying and has_curves:
            size = ("-", *map(_log_size, operands))
        else:
            return (operator, *operands)
        return ("case", ("<", size, _UNDERFLOW), 0, (operator, *operands))


class _MySQL(Dialect):
    title = "MySQL or MariaDB"
    infinity = "1e300"  # They have none.
    numbers_rows_in_order = False
    most_stages = 60

    def name(self, name: str) -> str:
        if name.endswith(" ") or max(name) > "\uffff":
            raise Inexpressible(
                f"MySQL allows no name that ends in a space or holds an emoji, as {name!r} does."
            )
        return _quoted(name, "`")

    def string(self, text: str) -> str:
        """Bytes in hexadecimal mean the same in any SQL mode, and in any character set of the connection."""
        quoted = _quoted(text, "'")
        is_plain = text.isascii() and text.isprintable() and "\\" not in text
        return quoted if is_plain else f"_utf8mb4 X'{text.encode().hex()}'"

    def real(self, sql: str) -> str:
        return f"CAST({sql} AS DOUBLE)"

    def text(self, column: str) -> str:
        return f"CONVERT({column} USING utf8mb4) COLLATE utf8mb4_bin"

    def is_typed(self, column: str) -> str:
        return f"CHARSET({column}) = 'binary'"

    def trim(self, sql: str, letters: str, side: Side = "") -> str:
        run = f"[{letters.replace('-', '')}{'-' * ('-' in letters)}]+"
        pattern = {"": f"^{run}|{run}$", "L": f"^{run}", "R": f"{run}$"}[side]
        return f"REGEXP_REPLACE({sql}, '{pattern}', '')"

    def joined(self, first: str, second: str) -> str:
        return f"CONCAT({first}, {second})"

    def table(self, rows: Iterable[Sequence[str]]) -> str:
        """MySQL and MariaDB each have their own form of VALUES."""
        return "\n  " + "\n  UNION ALL ".join(f"SELECT {', '.join(row)}" for row in rows)

    def guarded(self, expression: Expression, has_curves: bool) -> Expression:
        if not isinstance(expression, tuple):
            return expression
        operator, *operands = (self.guarded(each, has_curves) for each in expression)
        return _bounded_power(*operands) if operator == "pow" else (operator, *operands)


DIALECTS: dict[str, type[Dialect]] = {
    "sqlite": Dialect,
    "duckdb": Dialect,
    "postgresql": _PostgreSQL,
    "postgres": _PostgreSQL,
    "mysql": _MySQL,
    "mariadb": _MySQL,
}


def dialect_named(name: str) -> Dialect:
    if name.lower() not in DIALECTS:
        raise unknown("dialect", name, DIALECTS)
    return DIALECTS[name.lower()]()
