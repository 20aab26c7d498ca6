"""The units and the meanings of a loop's signals and measures, for a report."""

import re

from fuzzycore.tasks.control.record import LoopRecord

# By the title of each built-in plant. The signals of a user's plant are in units that only the user knows.
SIGNAL_UNITS = {
    "the DC motor": {"speed": "rad/s", "current": "A", "voltage": "V"},
    "the heated room": {"air": "°C", "wall": "°C", "outdoors": "°C", "hour": "h", "heat": "kW"},
    "the building": {"drift": "mm", "velocity": "mm/s", "sway": "mm", "sway_velocity": "mm/s"}
    | {"acceleration": "m/s²", "force": "kN", "voltage": "V"},
}
# Each measure's unit and meaning. {y} is the unit of the output, and {u} that of the command.
_MEASURES = {
    "iae": ("{y} · s", "the integral of the absolute error"),
    "ise": ("({y})² · s", "the integral of the squared error"),
    "itae": ("{y} · s²", "the integral of time times the absolute error"),
    "steady_state_error": ("{y}", "the mean error over the last tenth of the run"),
    "overshoot": ("%", "of the step"),
    "rise_time": ("s", "from 10% to 90% of the step"),
    "settling_time": ("s", "until it stays within 2% of the step"),
    "travel": ("{u}", "the sum of the command's changes"),
    "energy": ("({u})² · s", "the integral of the command's squared departure"),
    "chatter": ("{u} per s", "movement that the next sample reverses"),
    "filter": ("s", "the time constant of the filter on the error's change"),
    "return": ("", "the sum of an episode's rewards"),
}
_OF_TRACKING = {"error": _MEASURES["iae"], "effort": _MEASURES["travel"]}
_OF_A_PLANT = {
    "the heated room": {
        "error": ("K · h", "discomfort while the room is occupied"),
        "effort": ("kWh", "the heat used"),
    },
    "the building": {
        "error": ("mm", "the peak drift of any storey"),
        "effort": ("kN", "the root mean square of the dampers' total force"),
    },
}


def signal_unit(loop: LoopRecord, name: str) -> str:
    """The unit of a signal, or of one that a controller derives from the output. It is empty if it is not known."""
    units = SIGNAL_UNITS.get(loop.plant, {})
    if output := units.get(loop.feedback[0]) if loop.tracked else None:
        units = units | {
            "target": output,
            "error": output,
            "integral": f"{output} · s",
            "change": f"{output} per s",
        }
    return _reduced(units.get(name.removeprefix("the change in ").partition(" of ")[0], ""))


def _reduced(unit: str) -> str:
    return unit.replace("/s · s²", " · s").replace("/s · s", "").replace("/s per s", "/s²")


def measure_about(loop: LoopRecord, column: str) -> tuple[str, str]:
    """The unit and the meaning of a column of the front. A user's own measure has neither."""
    name = re.sub("^(worst|mean)_", "", column)

    def unit(signal: str) -> str:
        return signal_unit(loop, signal) or f"unit of {signal}"

    if name.startswith("peak_") or name.rpartition("_")[2].isdecimal():
        return unit(re.sub(r"^peak_|_\d+$", "", name)), "the greatest absolute value"
    own = _OF_A_PLANT.get(loop.plant, _OF_TRACKING if loop.tracked else {})
    template, meaning = (_MEASURES | own).get(name, ("", ""))
    output = unit(loop.feedback[0]) if loop.tracked == 1 else "units of the outputs"
    command = unit(loop.commands[0]) if len(loop.commands) == 1 else "units of the commands"
    return _reduced(
        template.format(y=output, u=command)
    ), meaning + ", in the worst scenario" * column.startswith("worst_")
