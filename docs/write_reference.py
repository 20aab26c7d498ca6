"""Write reference.md from the commands and the job's fields: python docs/write_reference.py"""

from pathlib import Path

from islands.cli import COMMANDS
from islands.cli.flags import Flag, command_of
from islands.service.job import Job
from islands.service.option_help import flattened, plain_default
from islands.service.tasks.catalogue import FOR_EVERY_TASK, TASKS, own_options

PAGE = Path(__file__).with_name("reference.md")
COMMANDS_TEXT = """# Commands and options

Results go to stdout and progress to stderr. The exit status is 1 for bad input or a failed search, 2 for a mistyped
command line, and 130 for a search that was stopped early. `islands COMMAND --help` lists a command's flags.
"""
FLAGS_TEXT = """## Flags of the commands

`fit`, `tune`, `mine`, `subgroups` and `control` also take the flags of [their task](#the-job-file). A command that
reads a table takes [the flags for reading](#reading-a-table).
"""
JOB_TEXT = """## The job file

`islands run JOB.toml --out RUN` takes the keys below, and lists all of a file's problems at once. Paths are relative to
the file. A task refuses the keys of other tasks. A flag for a list or a mapping is repeated, as in
`--exclude id --exclude name`. With a table `[sweep]`, the file describes [a study](studies.md).

The estimators' parameters have the keys' names, but for `random_state` (`seed`) and `n_jobs` (`workers`; unset, this
process). `fit` takes the table, the target, `sample_weight` and `groups`. `lag` and `lags` have no parameter.
"""
# Each section's title, the tasks that it describes with their examples, and its command.
SECTIONS = [
    (
        "Classification and regression",
        {"classification": "classification.py", "regression": "regression.py"},
        "fit",
    ),
    ("Tuning", {"tuning": "tune_an_expert_system.py"}, "tune"),
    ("Association rules", {"associations": "association_rules.py"}, "mine"),
    ("Subgroups", {"subgroups": "subgroups.py"}, "subgroups"),
    ("Control", {"control": "pendulum.py"}, "control"),
    ("A pygmo problem", {"problem": "problem.toml"}, "run"),
]
PARAMETERS = {name: command_of(command).params for name, command in COMMANDS.items()}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cell.replace('|', chr(92) + '|') for cell in line)} |\n" for line in lines)


def of_job(*names):
    return {name: Job.model_fields[name] for name in names}


def commands():
    for name, command in COMMANDS.items():
        needed = [each for each in PARAMETERS[name] if each.required]
        words = [f"{each.opts[0]} " * (each.param_type_name == "option") + each.metavar for each in needed]
        yield f"`{' '.join(['islands', name, *words])}`", command.__doc__


def own_flags():
    """Those that are not a task's, each with the commands that share it."""
    of_jobs = {Flag(key, field).names[0] for key, field, _ in flattened(Job.model_fields)}
    reading = {Flag(key, field).names[0] for key, field, _ in flattened(of_job("read"))}
    found = {}
    for name, parameters in PARAMETERS.items():
        described = of_jobs if name in [command for *_, command in SECTIONS[:-1]] else reading
        for each in parameters:
            if each.param_type_name == "option" and each.opts[0] not in described:
                found.setdefault((each.opts[0], each.help), []).append(name)
    return [(", ".join(names), f"`{flag}`", help) for (flag, help), names in found.items()]


def keys(fields, command):
    flags = {each.opts[0]: each for each in PARAMETERS[command] if each.param_type_name == "option"}
    rows = []
    for key, field, _ in flattened(fields):
        flag = flags.get(Flag(key, field).names[0])
        flag = flag if flag and flag.name == key.replace(".", "__") else None
        default = "" if plain_default(field) is None else field.default
        typed = f"`{' '.join(filter(None, [flag.opts[0], flag.metavar]))}`" if flag else ""
        rows.append((f"`{key}`", typed, str(default).lower(), field.description))
    return table(["key", "flag", "default", "meaning"], rows)


def text():
    assert {task for _, tasks, _ in SECTIONS for task in tasks} == TASKS.keys()
    parts = [COMMANDS_TEXT, table(["command", "what it does"], commands())]
    parts += [FLAGS_TEXT, table(["commands", "flag", "meaning"], own_flags())]
    parts += [JOB_TEXT, "### Every task\n", keys(of_job(*FOR_EVERY_TASK), "fit")]
    for title, examples, command in SECTIONS:
        tasks, options = (
            list(examples),
            {key: field for task in examples for key, field in own_options(task).items()},
        )
        named = " or ".join(f'`task = "{task}"` ([example](../examples/{examples[task]}))' for task in tasks)
        opening = f"{named}. The command is `islands {command}`."
        shared = set(options).intersection(*map(own_options, tasks))
        for task in tasks:
            if alone := [f"`{key}`" for key in own_options(task) if key not in shared]:
                opening += f" Only {task} takes {' and '.join(alone)}."
        options.pop("read", None)
        parts += [f"### {title}\n\n{opening}\n", keys(options, command)]
    parts += ["### Reading a table\n\nFor each task that has a `table`.\n", keys(of_job("read"), "fit")]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
