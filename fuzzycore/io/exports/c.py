"""Export a model as one C99 file that allocates nothing and keeps no state."""

import re
import unicodedata
from collections.abc import Sequence
from textwrap import fill

from fuzzycore.data.columns.spellings import MISSING_CELLS, SERIAL_1970, SERIALS
from fuzzycore.errors import InputError
from fuzzycore.io.exports.formula import REDUCTIONS, Formula, formula, names_in
from fuzzycore.io.exports.spellings import (
    loose_spellings,
    missing_spellings,
    unpadded_spellings,
    with_single_spaces,
)
from fuzzycore.io.exports.steps import Input
from fuzzycore.io.exports.syntax import Syntax, bounds_meaning, model_lines, reduction
from fuzzycore.model.formula import BINARY, UNARY
from fuzzycore.model.model import Model
from fuzzycore.quoting import printable

_SYNTAX = Syntax(
    infix={"and": "&&", "or": "||"},
    calls={name: f"{name}({{}})" for name in UNARY}
    | {name: f"{name}({{}}, {{}})" for name in BINARY}
    | {
        "is_missing": "isnan({})",
        "abs": "fabs({})",
        "min": "fmin({}, {})",
        "max": "fmax({}, {})",
        "sample": "{}[at]",
    },
    missing="NAN",
    infinity="INFINITY",
    case=lambda branches, last: "".join(f"{test} ? {value} : " for test, value in branches) + last,
)
_OPENING = [
    "A fuzzy rule model, exported by fuzzy-islands. It is C99; link it with -lm.",
    "A missing value is NAN in a number, and NULL or empty in text. Text is UTF-8. Dates and times are ISO 8601,",
    "or digits in the training table's order. With any other, the scores are NAN and the class is empty text.",
    "Do not compile it with -ffast-math, which takes away the test for NAN.",
    "",
]
# In the C code below, $ stands for the prefix of each symbol.
_CATEGORY = r"""/* A spelling fits as it is (way 0), with ASCII letters in any case (1), or after leading zeros (2). */
struct $_spelling { const char *text; int way; double code; };

/* Past any spaces, among them the no-break, narrow and ideographic ones. */
static const char *$_past_spaces(const char *cell) {
    for (;;) {
        if (*cell && strchr(" \t\r\n", *cell)) cell++;
        else if (!strncmp(cell, "\302\240", 2)) cell += 2;
        else if (!strncmp(cell, "\342\200\257", 3) || !strncmp(cell, "\343\200\200", 3)) cell += 3;
        else return cell;
    }
}

/* The code of the first spelling that fits, or -1 for an unseen category. */
static double $_category(const char *cell, const struct $_spelling *spelling) {
    if (!cell) return NAN;
    for (cell = $_past_spaces(cell); spelling->text; spelling++) {
        const char *at = cell + (spelling->way == 2 ? strspn(cell, "0") : 0), *wanted = spelling->text;
        for (; *wanted; wanted++) {
            int lowers = spelling->way && *at >= 'A' && *at <= 'Z';
            if (*wanted == ' ' && $_past_spaces(at) != at) at = $_past_spaces(at);
            else if (*at + (lowers ? 'a' - 'A' : 0) == *wanted) at++;
            else break;
        }
        if (!*wanted && !*$_past_spaces(at)) return spelling->code;
    }
    return -1;
}
"""
_MOMENT = """/* Microseconds since 1970 in UTC, or since midnight for a time of day. A word is missing, and digits in an
   unknown spelling give INFINITY. Where the year comes last, order is 'd' or 'm' for what comes first. */
static double $_moment(const char *cell, char order, int first_year) {
    int year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0, hours = 0, minutes = 0;
    int used = 0, first = 0, last = 0;
    double fraction = 0, unit = 1e6, days;
    if (!cell || !strpbrk(cell, "0123456789")) return NAN;
    cell += strspn(cell, " ");
    if (sscanf(cell, "%lf %n", &days, &used) == 1 && !cell[used]) /* a spreadsheet's serial number */
        return SERIAL;
    if (cell[strspn(cell, "0123456789")] != ':') {
        if (sscanf(cell, "%4d%n%*1[-/.]%2d%*1[-/.]%n%4d%n", &year, &first, &month, &last, &day, &used) < 3)
            return INFINITY;
        if (first != 4) {
            int leading = year;
            if (!order || (used - last != 2 && used - last != 4)) return INFINITY;
            year = used - last == 4 ? day : first_year + (day + 10000 - first_year) % 100;
            day = order == 'd' ? leading : month;
            month = order == 'd' ? month : leading;
        }
        if (month < 1 || month > 12 || day < 1 || day > 31) return INFINITY;
        cell += used + (cell[used] == 'T');
    }
    if (sscanf(cell, "%2d:%2d%n", &hour, &minute, &used) == 2) cell += used;
    if (sscanf(cell, ":%2d%n", &second, &used) == 1) cell += used;
    if (*cell == '.')
        for (cell++; *cell >= '0' && *cell <= '9'; cell++) fraction += (*cell - '0') * (unit /= 10);
    cell += strspn(cell, " ");
    if ((*cell == '+' || *cell == '-') && sscanf(cell + 1, "%2d%n", &hours, &used) == 1) {
        sscanf(cell + 1 + used + (cell[1 + used] == ':'), "%2d", &minutes);
        minute -= (*cell == '+' ? 1 : -1) * (hours * 60 + minutes);
    } else if (cell[strspn(cell, "ZUTC ")]) return INFINITY;
    year -= month < 3; /* Years start in March here, so that the leap day comes last. */
    days = 365.0 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5;
    return (((days + day - 719469) * 24 + hour) * 3600 + minute * 60.0 + second) * 1e6 + floor(fraction);
}
""".replace(
    "SERIAL",
    f"days >= {SERIALS[0]} && days <= {SERIALS[1]} ? round((days - {SERIAL_1970}) * 86400) * 1e6 : INFINITY",
)
_CLASSIFIER = """/* The predicted class, as a position in $_classes. Fills probabilities unless it is NULL. */
int $_predict(const struct $_row *row, double *probabilities) {
    double scores[$_n_scores], shares[$_n_scores], total = 0;
    int at, best = 0;
    $_scores(row, scores);
    for (at = 1; at < $_n_scores; at++)
        if (scores[at] > scores[best]) best = at;
    for (at = 0; at < $_n_scores; at++) total += shares[at] = SHARE;
    for (at = 0; probabilities && at < $_n_scores; at++) probabilities[at] = shares[at] / total;
    return isnan(scores[0]) ? $_n_scores : DECISION;
}
"""
_REGRESSOR = """double $_predict(const struct $_row *row) {
    double scores[$_n_scores];
    $_scores(row, scores);
    return scores[0];
}
"""


def write(
    model: Model, name: str = "model", interval: float | None = None, times: Sequence[float] | None = None
) -> str:
    """The C file. `name` is the prefix of each symbol, so that several models can share a program."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"{name!r} is not a name in C. Use ASCII letters, digits and underscores.")
    made = formula(model, interval, times)
    kinds, fields = {cell.kind for cell in made.inputs}, field_names(made.inputs)
    lines = ["/*", *(f" * {comment(line)}".rstrip() for line in _OPENING + model_lines(model)), " */", ""]
    lines += ["#include <math.h>", *["#include <stdio.h>"] * ("moment" in kinds), "#include <string.h>", ""]
    members = [
        f"    {'double ' if cell.kind == 'number' else 'const char *'}{field}; /* {comment(cell.column)} */"
        for cell, field in zip(made.inputs, fields, strict=True)
    ]
    lines += [f"struct {name}_row {{", *(members or ["    char unused;"]), "};", ""]
    lines += [f"enum {{ {name}_n_scores = {len(made.scores)} }};"]
    if model.classes:
        labels = ", ".join(_string(str(label)) for label in (*model.classes, ""))
        lines += [f"const char *const {name}_classes[] = {{{labels}}};"]
    lines += [""]
    spelled = [
        cell
        for cell in made.inputs
        if cell.kind == "category" or (cell.kind == "moment" and cell.notation.missing)
    ]
    lines += [_CATEGORY.replace("$", name)] * bool(spelled) + [_MOMENT.replace("$", name)] * (
        "moment" in kinds
    )
    body = {}
    for cell, field in zip(made.inputs, fields, strict=True):
        value = f"row->{field}"
        lines += _spellings(cell, name) if cell in spelled else []
        code = f"{name}_category({value}, {name}_{cell.name})"
        if cell.kind == "category":
            value = code
        elif cell.kind == "moment":
            order = f"'{cell.notation.date_order[0]}'" if cell.notation.date_order else "0"
            value = (
                f"isnan({code}) ? NAN : " * (cell in spelled)
                + f"{name}_moment({value}, {order}, {cell.notation.first_year or 1969})"
            )
        body[cell.name] = f"    const double {cell.name} = {value};"
    used = set().union(*(names_in(step.expression) for step in made.needed(made.scores)))
    for table in made.tables.values():
        for column, values in (each for each in table.items() if each[0] in used):
            numbers = fill(
                ", ".join(map(_SYNTAX.text, values)), 110, initial_indent="    ", subsequent_indent="    "
            )
            lines += [f"static const double {column}[{len(values)}] = {{", numbers, "};", ""]
    if len(model.targets) > 1:
        lines.append(f"/* The scores are the outputs: {comment(', '.join(model.targets))}. */")
    lines += _function(made, made.scores, f"{name}_scores(const struct {name}_row *row", "scores", body)
    if made.bounds:
        lines.append(f"/* Fills ends with {bounds_meaning(interval)}. */")
        lines += _function(made, made.bounds, f"{name}_interval(const struct {name}_row *row", "ends", body)
    if survival := list(made.survival.values()):
        lines.append(f"/* Fills chances with {', '.join(made.survival)}. */")
        lines += _function(made, survival, f"{name}_survival(const struct {name}_row *row", "chances", body)
    ending = _CLASSIFIER if model.classes else _REGRESSOR * (len(model.targets) == 1)
    share = "scores[at]" if model.single_winner else "exp(scores[at] - scores[best])"
    return "\n".join(
        [*lines, ending.replace("SHARE", share).replace("DECISION", _decision(model)).replace("$", name)]
    )


def _decision(model: Model) -> str:
    if model.threshold is None:
        return "best"
    at = model.positive_at
    return f"shares[{at}] / total >= {float(model.threshold)!r} ? {at} : {1 - at}"


def _function(
    made: Formula, results: list[str], opening: str, into: str, reading: dict[str, str]
) -> list[str]:
    """`reading` has the line that reads each input."""
    cells, lines = made.inputs_of(results), [f"void {opening}, double *{into}) {{"]
    lines += [reading[cell.name] for cell in cells] or ["    (void)row;"]
    if moments := [f"isinf({cell.name})" for cell in cells if cell.kind == "moment"]:
        lines.append(f"    const int is_unreadable = {' || '.join(moments)};")
    guard = "is_unreadable ? NAN : " * bool(moments)
    for name, expression, note in made.needed(results):
        lines += [f"    /* {comment(note)} */"] * bool(note)
        if loop := reduction(expression):
            operator, start = REDUCTIONS[loop[0]]
            lines.append(f"    double {name} = {_SYNTAX.text(start)};")
            lines.append(f"    for (int at = 0; at < {len(made.tables[loop[1]][f'{loop[1]}_at'])}; at++)")
            lines.append(f"        {name} = {_SYNTAX.text((operator, name, loop[2]))};")
        else:
            lines.append(f"    const double {name} = {_SYNTAX.text(expression)};")
    return [
        *lines,
        *(f"    {into}[{at}] = {guard}{result};" for at, result in enumerate(results)),
        "}",
        "",
    ]


def field_names(inputs: list[Input]) -> list[str]:
    """The name of each input's member in the row's struct. A prefix keeps it clear of keywords and macros."""
    names: list[str] = []
    for cell in inputs:
        letters = unicodedata.normalize("NFKD", cell.column).encode("ascii", "ignore").decode().lower()
        name = "in_" + ("_".join(re.findall("[a-z0-9]+", letters))[:40] or cell.name)
        while name in names:
            name += f"_{cell.name}"
        names.append(name)
    return names


def _spellings(cell: Input, name: str) -> list[str]:
    """The C array of the spellings that a cell may have, each with its way of matching and its code."""
    rows = [(text, 1, "NAN") for text in missing_spellings(cell)]
    rows += [(with_single_spaces(text), 0, str(code)) for code, text in enumerate(cell.categories)]
    rows += [(text, 0, "NAN") for text in MISSING_CELLS]
    rows += [(text, 1, str(code)) for text, code in loose_spellings(cell).items()]
    rows += [(text, 2, str(code)) for text, code in unpadded_spellings(cell).items()]
    entries = [f"    {{{_string(text)}, {way}, {code}}}," for text, way, code in rows]
    opening = f"static const struct {name}_spelling {name}_{cell.name}[] = {{"
    return [f"/* {comment(cell.column)} */", opening, *entries, "    {NULL, 0, 0}", "};", ""]


def comment(text: str) -> str:
    """The text made safe for a C comment: it neither ends nor opens one, and holds no trigraph."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable(text))


def _string(text: str) -> str:
    if "\0" in text:
        raise InputError(f"C text cannot hold the null character in {text!r}. Rename it and fit again.")
    escaped = re.sub(rb'[^ -~]|["?\\]', lambda byte: b"\\%03o" % byte[0][0], text.encode())
    return f'"{escaped.decode()}"'
