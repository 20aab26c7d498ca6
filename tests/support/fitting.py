"""Quick fits and predictions through the command's own code, on tables that a test writes."""

import io
from pathlib import Path

import numpy as np
import polars as pl
from typer.testing import CliRunner

from islands import Job
from islands.archipelago.coordinator import Coordinator
from islands.archipelago.driver import search
from islands.cli import app
from islands.service.tasks.catalogue import load_task

QUICK = {"epochs": 1, "islands": 1, "folds": 1, "max_conditions": 8}
RANDOM = np.random.default_rng(0).random((6, 300))


def written(path, table, **options):
    """A CSV file of a dict of columns, or a file of the text or bytes given."""
    if isinstance(table, dict):
        table = pl.DataFrame(table).write_csv(**options)
    Path(path).write_bytes(table.encode() if isinstance(table, str) else table)
    return str(path)


def fitted(path, target="y", **options):
    """The largest model of the front."""
    job = Job(table=str(path), target=target, workers=1, **QUICK | options)
    search(coordinator := Coordinator(job.search_options, load_task(job)))
    return coordinator.front()[-1]


def predicted(model, path, *flags):
    """What `islands predict` prints, as a frame of text."""
    model.save(saved := Path(path).with_name("model.json"))
    done = CliRunner().invoke(app, ["predict", str(saved), str(path), *flags], catch_exceptions=False)
    assert done.exit_code == 0
    return pl.read_csv(io.StringIO(done.stdout), infer_schema=False)


def workbook(columns, formats=None, edit=None):
    import xlsxwriter

    with xlsxwriter.Workbook(content := io.BytesIO(), {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for at, (name, cells) in enumerate(columns.items()):
            style = book.add_format({"num_format": formats[name]}) if name in (formats or {}) else None
            sheet.write(1, at + 1, name)
            sheet.write_column(2, at + 1, list(cells), style)
        if edit:
            edit(sheet)
    return content.getvalue()
