"""A whole controller in C: the model's export, and one function that does what the loop does each sample."""

import numpy as np

from fuzzycore.errors import unknown
from fuzzycore.io.exports.c import comment, field_names
from fuzzycore.io.exports.formula import formula
from fuzzycore.model.model import Model
from fuzzycore.tasks.control.loop import DERIVED, loop_indices
from fuzzycore.tasks.control.record import LoopRecord
from fuzzycore.tasks.control.windup import find_actions, probe_inputs

_STATE = """/* Set it to all zeros before the first sample. */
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
    static const double least[] = {{{least}}}, most[] = {{{most}}};
    struct {name}_row row = {{0}};
    int at;
    (void)measured, (void)target;
    for (at = 0; at < {commands} && !state->started; at++)
        state->command[at] = least[at] > 0 ? least[at] : most[at] < 0 ? most[at] : 0;
"""
_TRACK = """    for (at = 0; at < {loops}; at++) {{
        /* 1 where a loop's integral raises a command, and -1 where it lowers it. */
        static const int action[{loops}][{commands}] = {{{actions}}};
        const double error = target[at] - measured[at];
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
        const double value = command[at]{last};
        state->command[at] = command[at] = value < least[at] ? least[at] : value > most[at] ? most[at] : value;
    }}
    state->started = 1;
}}
"""


def step_function(model: Model, loop: LoopRecord, number: int, name: str = "model") -> str:
    """What follows `model.export("c", name=name)` in the file. `number` is the model's number on the front."""
    signals = loop.feedback[: len(loop.feedback) - len(DERIVED) * loop.tracked]
    sources = [f"measured[{at}]" for at in range(len(signals))]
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
        "actions": ", ".join(
            f"{{{str(each)[1:-1]}}}" for each in _actions(model, loop, len(signals)).tolist()
        ),
        "dt": loop.sample_time,
        "share": loop.sample_time / (loop.sample_time + loop.filters[number]),
        "least": ", ".join(repr(least) for least, _ in loop.saturation),
        "most": ", ".join(repr(most) for _, most in loop.saturation),
        "measured": comment(", ".join(signals)),
        "targets": comment(", ".join(signals[: loop.tracked])) or "not read",
        "outputs": comment(", ".join(loop.commands)),
        "last": " + state->command[at]" * loop.incremental,
    }
    return (_STATE + _TRACK * bool(loop.tracked)).format(**values) + "".join(lines) + _DECIDE.format(**values)


def _actions(model: Model, loop: LoopRecord, signals: int) -> np.ndarray:
    """How each integral moves each command, from the same probes as in the simulation."""
    reads = tuple(map(loop.feedback.index, model.plan.columns))
    probes, actions = (
        probe_inputs(reads, *loop_indices(signals, loop.tracked)),
        np.zeros((loop.tracked, len(model.targets))),
    )
    if probes.size:
        answers = model.plan.infer(probes.T, np.arange(len(reads)), False).scores
        find_actions(answers, np.arange(len(answers)), np.array(loop.saturation), actions)
    return actions.astype(int)
