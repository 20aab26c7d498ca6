"""A whole controller in C: the model's export, and one function that does what the loop does each sample."""

import re

from fuzzycore.errors import unknown
from fuzzycore.io.exports.c import comment, field_names
from fuzzycore.io.exports.formula import formula
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.exports.actions import integral_actions
from fuzzycore.tasks.control.loop import DERIVED
from fuzzycore.tasks.control.record import LoopRecord

_STATE = """/* Where each measurement stands in the array `measured`. */
enum {{ {positions} }};

/* Set it to all zeros before the first sample. */
struct {name}_state {{
    int started;
    double command[{commands}], error[{loops}], integral[{loops}], change[{loops}];
}};

/*
 * Call this every {dt!r} s. Simulation proves no stability: test the controller safely before you rely on it.
 * measured: {measured}
 * target: {targets}
 * command: {outputs}
 */
void {name}_step(struct {name}_state *state, const double *measured, const double *target, double *command) {{
    static const double least[] = {{{least}}}, most[] = {{{most}}}, initial[] = {{{initial}}};
    struct {name}_row row = {{0}};
    int at;
    (void)measured, (void)target;
    for (at = 0; at < {commands} && !state->started; at++)
        state->command[at] = initial[at];
"""
_TRACK = """    for (at = 0; at < {loops}; at++) {{
        /* 1 where a loop's integral raises a command, and -1 where it lowers it. */
        static const int action[{loops}][{commands}] = {{{actions}}};
        static const int output[] = {{{tracked}}};
        const double error = target[at] - measured[output[at]];
        const double slope = state->started ? (error - state->error[at]) / {dt!r} : 0;
        int to, held = 0;
        if (!isfinite(error)) continue; /* One lost reading must not spoil the integral for good. */
        /* Against windup, it stops while the error pushes each of its commands into a limit. */
        for (to = 0; to < {commands} && state->started; to++) {{
            if (!action[at][to]) continue;
            held = action[at][to] * error > 0 ? state->command[to] >= most[to] : state->command[to] <= least[to];
            if (!held) break;
        }}
        if (!held) state->integral[at] += error * {dt!r};
        state->change[at] += {share!r} * (slope - state->change[at]);
        state->error[at] = error;
    }}
"""
_DECIDE = """    {name}_scores(&row, command);
    for (at = 0; at < {commands}; at++) {{
        double value = command[at]{last};
        value = value < least[at] ? least[at] : value > most[at] ? most[at] : value;
{rate_limit}        state->command[at] = command[at] = value;
    }}
    state->started = 1;
}}
"""
_RATE_LIMIT = """        static const double most_move[] = {{{}}};
        if (value > state->command[at] + most_move[at]) value = state->command[at] + most_move[at];
        if (value < state->command[at] - most_move[at]) value = state->command[at] - most_move[at];
"""


def step_function(model: Model, loop: LoopRecord, number: int, name: str = "model") -> str:
    """What follows `model.export("c", name=name)` in the file. `number` is the model's number on the front."""
    signals, positions = loop.feedback[: len(loop.signals)], _position_names(loop.signals, name)
    sources = [f"measured[{positions[signal]}]" for signal in signals]
    for at in range(loop.tracked):
        sources += [f"target[{at}]", *(f"state->{kind}[{at}]" for kind in DERIVED[1:])]
    inputs, lines = formula(model).inputs, []
    for cell, field in zip(inputs, field_names(inputs), strict=True):
        if cell.column not in loop.feedback:
            raise unknown("signal", cell.column, loop.feedback)
        lines.append(f"    row.{field} = {sources[loop.feedback.index(cell.column)]};\n")
    values = {
        "name": name,
        "commands": len(model.targets),
        "loops": max(loop.tracked, 1),
        "actions": ", ".join(f"{{{str(each)[1:-1]}}}" for each in integral_actions(model, loop)),
        "dt": loop.sample_time,
        "share": loop.sample_time / (loop.sample_time + loop.filters[number]),
        "least": ", ".join(repr(least) for least, _ in loop.saturation),
        "most": ", ".join(repr(most) for _, most in loop.saturation),
        "initial": ", ".join(map(repr, loop.rest)),
        "rate_limit": _RATE_LIMIT.format(", ".join(map(repr, loop.most_moves))) if loop.most_moves else "",
        "positions": ", ".join(positions.values()),
        "tracked": ", ".join(positions[signal] for signal in signals[: loop.tracked]),
        "measured": comment(", ".join(loop.signals)),
        "targets": comment(", ".join(signals[: loop.tracked])) or "not read",
        "outputs": comment(", ".join(loop.commands)),
        "last": " + state->command[at]" * loop.incremental,
    }
    return (_STATE + _TRACK * bool(loop.tracked)).format(**values) + "".join(lines) + _DECIDE.format(**values)


def _position_names(signals: tuple[str, ...], prefix: str) -> dict[str, str]:
    """A distinct C name for each signal."""
    names: dict[str, str] = {}
    for at, signal in enumerate(signals):
        name = f"{prefix}_measured_{re.sub('[^A-Za-z0-9]+', '_', signal)}"
        while name in names.values():
            name += f"_{at}"
        names[signal] = name
    return names
