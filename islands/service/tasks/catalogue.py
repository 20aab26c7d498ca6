"""The tasks: what makes each from a job, and which of the job's options it takes. It refuses any other."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from fuzzycore.naming import resolve

if TYPE_CHECKING:
    from fuzzycore.tasks.task import Task
    from islands.service.job import Job


class Entry(NamedTuple):
    maker: str
    options: tuple[str, ...]
    # What an option means here, where the job's own description would mislead.
    meanings: Mapping[str, str] = {}


FOR_EVERY_TASK = (
    *("task", "limits", "reference", "priorities", "seed", "epochs", "time", "workers", "address"),
    *("algorithms", "islands", "topology", "population", "generations", "front_size", "lag"),
)
_LEARNING = (
    *("table", "target", "kind", "method", "method_options", "objectives", "column_costs", "prior_rules"),
    *("max_conditions", "max_rules", "longest_rule", "weights", "scoring", "monotone", "require", "exclude"),
    *("terms", "start_from", "folds", "groups", "ordered_by", "lags", "read"),
)
_MINING = (
    *("table", "antecedents", "consequents", "exclude", "granularity", "terms", "longest_rule", "max_rules"),
    *("significance", "read"),
)

TASKS = {
    "classification": Entry(
        "islands.service.tasks.supervised:supervised", (*_LEARNING, "class_weight", "costs")
    ),
    "regression": Entry("islands.service.tasks.supervised:supervised", _LEARNING),
    "tuning": Entry(
        "islands.service.tasks.tuning:tuning_task",
        ("model", "table", "target", "tuning", "freeze", "new_rules", "weights", "read"),
        {
            "target": "The column to predict. Unset, the one with the output's name.",
            "freeze": "What to leave alone: terms, conclusions, rules, a variable, 'VARIABLE is TERM' or 'rule 3'.",
        },
    ),
    "associations": Entry(
        "islands.service.tasks.mining:associations",
        (*_MINING, "partitions", "baskets", "basket", "item", "quantity"),
        {
            "exclude": "Columns or items that no rule may use.",
            "granularity": "How many terms a number has. Unset, 5, or 3 if they are learned.",
            "max_rules": "The most rules to report.",
        },
    ),
    "subgroups": Entry(
        "islands.service.tasks.mining:subgroups",
        (*_MINING, "target", "target_kind"),
        {
            "target": "The classes or the number to describe.",
            "exclude": "Columns that no rule may use.",
            "granularity": "How many terms a number has. Unset, 7.",
            "max_rules": "The most subgroups for each class. Unset, 5.",
        },
    ),
    "control": Entry(
        "islands.service.tasks.control:control_task",
        ("plant", "scenarios", "controller", "tune", "objectives", "max_rules", "longest_rule"),
        {
            "objectives": "The measures to trade. Unset, error, effort and rules.",
            "max_rules": "The most rules in a controller. Unset, 9 for each command.",
        },
    ),
    "problem": Entry("islands.service.tasks.problems:pygmo_problem", ("problem", "arguments")),
}


def load_task(job: "Job") -> "Task":
    return resolve(TASKS[job.implied_task].maker)(job)
