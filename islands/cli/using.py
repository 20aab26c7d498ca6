"""The commands that use a finished model."""

import sys

from islands.cli import options as o


def show(source: o.Source, model: o.ModelNumber = None) -> None:
    """Print a run's front and its pick, or one model."""
    from islands.cli.display import print_front
    from islands.runs.folder import RunFolder
    from islands.runs.opening import is_model_file, open_model

    if model is None and not is_model_file(source):
        print_front(RunFolder(source).front())
    else:
        print(open_model(source, model))


def predict(
    source: o.Source,
    table: o.Table,
    model: o.ModelNumber = None,
    encoding: o.Encoding = None,
    separator: o.Separator = None,
    decimal: o.Decimal = None,
    date_order: o.DateOrder = None,
    header_row: o.HeaderRow = None,
    sheet: o.Sheet = None,
    gaps: o.Gaps = None,
) -> None:
    """Print CSV with the prediction for each row, and the probability of each class."""
    reading = o.reading_options(dict(locals()))
    import polars as pl

    from fuzzycore.errors import checked
    from fuzzycore.tables.lags import with_model_lags
    from fuzzycore.tables.reading import ReadOptions, read_table
    from islands.runs.opening import open_model

    chosen = open_model(source, model)
    frame = with_model_lags(read_table(table, checked(ReadOptions, reading), chosen.variables), chosen)
    columns = [pl.Series(chosen.target, chosen.predict(frame))]
    if chosen.classes:
        shares = chosen.predict_proba(frame).T
        columns += [
            pl.Series(f"p({label})", share) for label, share in zip(chosen.classes, shares, strict=True)
        ]
    pl.DataFrame(columns).write_csv(sys.stdout.buffer)
