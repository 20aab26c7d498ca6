"""Write reference.md from the commands and the job's fields: python docs/write_reference.py"""

from pathlib import Path
from typing import get_args

import typer
from pydantic import BaseModel

from islands.cli import app
from islands.job import Job

PAGE = Path(__file__).with_name("reference.md")
OPENING = """# Commands and options

Results go to stdout and progress to stderr. `islands COMMAND --help` lists a command's flags.
"""
JOBS = """## The job file

`islands run JOB.toml --out RUN` takes these keys, and lists all of a file's problems at once. A table's path is
relative to the file. Flags and the estimators' parameters have the same names. A flag for a list or a mapping is
repeated, as in `--exclude id --exclude name` or `--monotone age=increasing`.
"""


def rows(model, prefix=""):
    for name, field in model.model_fields.items():
        kinds = [kind for kind in (field.annotation, *get_args(field.annotation)) if isinstance(kind, type)]
        plain = isinstance(field.default, bool | int | float | str)
        yield f"| `{prefix}{name}` | {field.default if plain else ''} | {field.description or ''} |"
        for kind in kinds:
            if issubclass(kind, BaseModel):
                yield from rows(kind, f"{prefix}{name}.")


def text():
    commands = typer.main.get_command(app).commands.items()
    listed = [
        f"| `islands {name}` | {' '.join(command.help.split(chr(10) * 2)[0].split())} |"
        for name, command in commands
    ]
    tables = (
        ["| command | what it does |", "|---|---|", *listed],
        ["| key | default | meaning |", "|---|---|---|", *rows(Job)],
    )
    return "\n".join([OPENING, *tables[0], "", JOBS, *tables[1], ""])


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
