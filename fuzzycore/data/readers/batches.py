"""Read a large table to predict in batches, so that memory does not grow with its rows.

This module only cuts the file into blocks and carries over what earlier blocks showed. `read_delimited` and
`ParquetChunks` parse them, as they do for a whole file.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

import polars as pl

from fuzzycore.data.columns.cells import tidy, with_safe_name
from fuzzycore.data.columns.conversion import Source
from fuzzycore.data.columns.dates import date_order, has_day_and_month
from fuzzycore.data.columns.lags import lag_of, with_lacking_lags
from fuzzycore.data.columns.names import named, variables_by_column
from fuzzycore.data.options import ReadOptions
from fuzzycore.data.readers import encodings
from fuzzycore.data.readers.arff import is_arff
from fuzzycore.data.readers.delimited import read_delimited
from fuzzycore.data.readers.files import opened, reading_errors
from fuzzycore.data.readers.parquet import PARQUET, ParquetChunks
from fuzzycore.data.readers.tables import (
    WORKBOOK_STARTS,
    last_rows,
    read_rows,
    refuse_layout_options,
    with_converted,
)
from fuzzycore.model.notes import row_offset
from fuzzycore.model.variable import Variable

Used = dict[str, Variable]

BLOCK_BYTES = 1 << 24


def read_batches(
    path: str, options: ReadOptions, variables: Sequence[Variable]
) -> Iterator[tuple[int, pl.DataFrame]]:
    """Yield the number of earlier rows and a frame with the variables' columns, for at least one batch.

    Lag columns that the table lacks are made from their series, also across the border of a batch.
    """
    reach = max((lag_of(variable.column)[1] for variable in variables), default=0)
    earlier, done = list[pl.DataFrame](), 0
    for frame in _frames(path, options, variables):
        joined = pl.concat([*earlier, frame], how="vertical_relaxed") if earlier else frame
        earlier = [joined.tail(reach)] if reach else []
        yield done, with_lacking_lags(joined, variables).tail(frame.height)
        done += frame.height


def _frames(path: str, options: ReadOptions, variables: Sequence[Variable]) -> Iterator[pl.DataFrame]:
    """Parquet and local delimited text are streamed. Small files, and all others, come as one frame."""
    file, used = Path(path).expanduser(), variables_by_column(variables)
    with reading_errors(path):
        start = _start(path) if file.is_file() else b""
    is_large, is_remote = len(start) == BLOCK_BYTES, "://" in path
    is_binary = start[:4] in (*WORKBOOK_STARTS, b"PAR1") or b"\0" in start[:1000]
    is_parquet = path.lower().endswith(PARQUET) and (is_large or is_remote)
    if is_parquet or file.is_dir() or (is_remote and path.endswith("/")):
        yield from _parquet(ParquetChunks(path), options, used)
    elif is_large and not is_binary and not is_arff(start[:100_000]):
        with reading_errors(path), _notes_once():
            yield from _delimited(path, options, used)
    else:
        yield read_rows(path, options, variables)


def _start(path: str) -> bytes:
    with opened(path) as stream:
        return stream.read(BLOCK_BYTES)


def _wanted(names: list[str], used: Used) -> dict[str, int]:
    """The positions of the model's columns. If one is absent, all are kept, so that the error can suggest a name."""
    positions = named(names, pl.DataFrame([[at] for at in range(len(names))]), used).row(0, named=True)
    if any(name not in positions and lag_of(name)[0] not in positions for name in used):
        return positions
    return {name: at for name, at in positions.items() if name in used or at == 0}


def _parquet(chunks: ParquetChunks, options: ReadOptions, used: Used) -> Iterator[pl.DataFrame]:
    with reading_errors(chunks.location):
        refuse_layout_options(options)
        wanted, done = _wanted(chunks.columns, used), 0
    for chunk in range(chunks.count):
        for batch in chunks.batches(chunk, [chunks.columns[at] for at in wanted.values()]):
            batch.columns = list(wanted)
            with reading_errors(chunks.location), row_offset(done):
                frame = with_converted(batch, used, Source(options))
            done += frame.height
            yield frame
    if not done:
        yield pl.DataFrame(schema=list(wanted))


def _delimited(path: str, options: ReadOptions, used: Used) -> Iterator[pl.DataFrame]:
    """The converted batches. The columns' sums are kept, to recognise a total in the last row."""
    done, sums, order = 0, list[pl.DataFrame](), options.date_order
    for cells, source, is_last in _cells(path, options, used):
        dates = _dates(cells, used)
        if (
            not done
            and not order
            and any(map(has_day_and_month, dates))
            and not date_order(dates, by_custom=False)
        ):
            # These rows leave the order of day and month open, and later ones may show it.
            orders = (
                date_order(_dates(other, used), by_custom=False)
                for other, _, _ in _cells(path, options, used)
            )
            order = next(filter(None, orders), None)
        order = order or date_order(dates, by_custom=False)
        source = replace(source, options=options.model_copy(update={"date_order": order}))
        with row_offset(done):
            if is_last:
                above = pl.concat(sums, how="vertical_relaxed").sum() if sums else None
                frame = last_rows(cells, used, source, above)
            else:
                frame = with_converted(cells, used, source)
                sums.append(
                    pl.DataFrame(
                        {each.name: [with_safe_name(each).sum()] for each in frame if each.dtype.is_numeric()}
                    )
                )
        done += frame.height
        yield frame


def _dates(cells: pl.DataFrame, used: Used) -> list[pl.Series]:
    return [tidy(each) for each in cells if each.name in used and used[each.name].is_calendar]


def _cells(path: str, options: ReadOptions, used: Used) -> Iterator[tuple[pl.DataFrame, Source, bool]]:
    """The wanted columns of each block, what the file has shown so far, and whether the block is the last."""
    names, lines, settled = None, 0, options
    for block, following in pairwise(chain(_blocks(path), [None])):
        assert block is not None
        with row_offset(0, lines):
            found = read_delimited(block, None, settled, used, names=names)
        if names is None:
            names, wanted = found.names, _wanted(found.names, used)
        lines += block.count(b"\n")
        settled = options.model_copy(update={"separator": found.separator, "decimal": found.decimal})
        cells = pl.DataFrame([found.frame.to_series(at).alias(name) for name, at in wanted.items()])
        yield cells, Source(options, found.decimal, found.separator), following is None


def _blocks(path: str) -> Iterator[bytes]:
    """The file in blocks of whole rows. The last block is never short, so footnotes come with the rows above them."""
    with opened(path) as stream:
        block = stream.read(BLOCK_BYTES)
        while len(more := stream.read(BLOCK_BYTES)) == BLOCK_BYTES:
            end = _last_row_end(block)
            if end:
                yield block[:end]
            block = block[end:] + more
        yield block + more


def _last_row_end(block: bytes) -> int:
    """Just past the last line end that is outside quotes and follows a row that is not blank, or else 0."""
    end, quotes = len(block), block.count(b'"')
    while (earlier := block.rfind(b"\n", 0, end)) > 0:
        quotes -= block.count(b'"', earlier, end)
        if quotes % 2 == 0 and not block.endswith((b"\n", b"\n\r"), 0, earlier):
            return earlier + 1
        end = earlier
    return 0


@contextmanager
def _notes_once() -> Iterator[None]:
    """Log a note about the file's encoding once, and not again for each block."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(said)
        said.add(record.getMessage())
        return len(said) > count

    encodings.log.addFilter(is_new)
    try:
        yield
    finally:
        encodings.log.removeFilter(is_new)
