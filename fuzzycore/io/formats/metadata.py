"""Comments in an export that record what its format has no place for, so that we read our files back exactly.

An example is `# fuzzy-islands: the default of tip is 12`. The keys are named after the arguments of `System`,
so `gap` is the number that a missing value counts as.
"""

import json
import re
from dataclasses import replace
from typing import Any

from fuzzycore.io.formats.syntax import at_line, expected, number, numbered_lines, numbers, whole_number
from fuzzycore.io.formats.system import Span, System
from fuzzycore.model.rule import Rule, number_text

_COMMENT = re.compile(
    r"(?:[#%]|//) fuzzy-islands: the "
    r"(column|range|gap|default|resolution|defuzzifier|scale|threshold) of (\w+) is (.*)"
)


def metadata_comment(what: str, name: str, value: str | float | tuple[float, float]) -> str:
    """The comment, without its mark, that records the setting `what` of the variable `name`."""
    if isinstance(value, str):
        # Nothing in a name may end the comment or open another, in any of the formats.
        text = re.sub(r"[*/#%()]", lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value))
    else:
        text = " to ".join(map(number_text, value if isinstance(value, tuple) else [value]))
    return f"fuzzy-islands: the {what} of {name} is {text}"


class SystemWithMetadata(System):
    """A system that applies the metadata comments in `text` to the variables and rules that a reader adds."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._metadata: dict[str, dict[str, Any]] = {}
        for at, line in numbered_lines(text) if "fuzzy-islands" in text else ():
            if found := _COMMENT.fullmatch(line):
                with at_line(at):
                    self._metadata.setdefault(found[2], {})[found[1]] = _value(found[1], found[3])

    def input(self, name: str, span: Span = None, *arguments: Any, **settings: Any) -> System:
        span = self._about(name, "range").get("range", span)
        return super().input(name, span, *arguments, **settings | self._about(name, "column", "gap"))

    def output(self, name: str, *arguments: Any, **settings: Any) -> System:
        return super().output(
            name, *arguments, **settings | self._about(name, "default", "resolution", "defuzzifier")
        )

    def add(self, rule: Rule) -> None:
        about = self._about("rules", "scale", "threshold")
        if "threshold" in about:
            rule = replace(rule, logic=replace(rule.logic, threshold=about["threshold"]))
        super().add(replace(rule, weight=rule.weight / about["scale"]) if about.get("scale") else rule)

    def _about(self, name: str, *kinds: str) -> dict[str, Any]:
        return {what: value for what, value in self._metadata.get(name, {}).items() if what in kinds}


def _value(what: str, text: str) -> str | float | tuple[float, ...]:
    if what == "range":
        return numbers(text.replace(" to ", " "), 2)
    if what not in ("column", "defuzzifier"):
        return whole_number(text) if what == "resolution" else number(text)
    try:
        return json.decoder.scanstring(text, 1)[0].encode().decode()  # type: ignore[attr-defined]
    except ValueError:
        raise expected("a name in quotes", text) from None
