"""The step function in Python, which follows the model's own export in the module."""

from fuzzycore.model.model import Model
from fuzzycore.tasks.control.exports.actions import integral_actions
from fuzzycore.tasks.control.record import LoopRecord

_STEP = '''

class State:
    """What the controller remembers. Make a new one before the first sample."""

    def __init__(self):
        self.started, self.command = False, list(INITIAL_COMMAND)
        self.error, self.integral, self.change = ([0.0] * len(OUTPUTS) for _ in range(3))


def step(state, measured, target=()):
    """The list of COMMANDS for one sample. Call this every SAMPLE_TIME seconds.

    `measured` maps the names in MEASURED to values, or lists the values in that order. `target` has a value
    for each of OUTPUTS, in either form. A single value may be given as a number.
    Simulation proves no stability: test the controller safely before you rely on it.
    """
    row, target = _by_name(measured, MEASURED), _by_name(target, OUTPUTS)
    for at, (output, names) in enumerate(zip(OUTPUTS, DERIVED)):
        error = target[output] - row[output]
        if math.isfinite(error):  # One lost reading must not spoil the integral for good.
            slope = (error - state.error[at]) / SAMPLE_TIME if state.started else 0.0
            # Against windup, the integral stops while the error pushes each of its commands into a limit.
            pushed = [
                command >= most if action * error > 0 else command <= least
                for action, command, (least, most) in zip(ACTIONS[at], state.command, SATURATION)
                if action
            ]
            if not (state.started and pushed and all(pushed)):
                state.integral[at] += error * SAMPLE_TIME
            state.change[at] += SAMPLE_TIME / (SAMPLE_TIME + FILTER) * (slope - state.change[at])
            state.error[at] = error
        row.update(zip(names, (target[output], state.error[at], state.integral[at], state.change[at])))
    for at, (value, (least, most)) in enumerate(zip(scores(row), SATURATION)):
        last = state.command[at]
        value = min(max(value + last if INCREMENTAL else value, least), most)
        state.command[at] = min(max(value, last - MOST_MOVES[at]), last + MOST_MOVES[at]) if MOST_MOVES else value
    state.started = True
    return list(state.command)


def _by_name(values, names):
    if not hasattr(values, "keys"):
        values = list(values) if hasattr(values, "__len__") else [values]
        if len(values) != len(names):
            raise ValueError(f"Give a value for each of {names}, not {len(values)} values.")
        values = dict(zip(names, values))
    return {name: math.nan if values[name] is None else float(values[name]) for name in names if name in values}
'''


def step_function(model: Model, loop: LoopRecord, number: int) -> str:
    """What follows `model.export("python")` in the module. `number` is the model's number on the front."""
    derived = loop.feedback[len(loop.signals) :]
    constants = {
        "SAMPLE_TIME": loop.sample_time,
        "MEASURED": loop.signals,
        "OUTPUTS": loop.feedback[: loop.tracked],
        "COMMANDS": loop.commands,
        "DERIVED": [derived[at : at + 4] for at in range(0, len(derived), 4)],
        "FILTER": loop.filters[number],
        "INCREMENTAL": loop.incremental,
        "SATURATION": loop.saturation,
        "MOST_MOVES": loop.most_moves,
        "INITIAL_COMMAND": loop.rest,
        "ACTIONS": integral_actions(model, loop),
    }
    return "".join(f"{name} = {value!r}\n" for name, value in constants.items()) + _STEP
