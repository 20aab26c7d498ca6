"""From a job's options to the control task."""

from fuzzycore.errors import InputError
from fuzzycore.tasks.control.options import ControlOptions
from fuzzycore.tasks.control.task import Control
from islands.archipelago.options import SearchOptions


def control_task(options: ControlOptions, search: SearchOptions) -> Control:
    given = options.model_dump(exclude_defaults=True).keys()
    if options.tune and (unused := {"max_rules", "longest_rule"} & given):
        raise InputError(
            f"Tuning keeps a controller's rules, so it does not take {', '.join(sorted(unused))}."
        )
    return Control(options, search.islands or len(search.algorithms or ()), search.front_size)
