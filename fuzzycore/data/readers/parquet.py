"""Parquet files, and folders of them, read in chunks of row groups."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from fuzzycore.data.columns.names import named
from fuzzycore.data.frames import check_width
from fuzzycore.data.readers.chunks import Chunks
from fuzzycore.data.readers.files import reading_errors
from fuzzycore.errors import InputError

PARQUET = (".parquet", ".pq")
_CHUNK_ROWS = 1 << 19


class _Groups(NamedTuple):
    """One chunk: the numbers of some row groups in one file."""

    file: str
    numbers: list[int]
    constants: dict[str, Any]  # the values that folder names such as region=north give to all its rows


def holds_parquet(location: str) -> bool:
    """Whether this is a folder with Parquet files."""
    if not (
        location.endswith("/") or not Path(location).suffix if "://" in location else Path(location).is_dir()
    ):
        return False
    from fsspec.core import url_to_fs

    store, path = url_to_fs(location)
    return any(name.lower().endswith(PARQUET) for name in store.find(path) if name != path)


def _data_files(store: Any, path: str) -> list[str]:
    """The Parquet files at a path. As in pyarrow, names that start with _ or a dot hold no rows and are skipped."""
    found = (name for name in store.find(path) if name == path or name.lower().endswith(PARQUET))
    return sorted(name for name in found if not re.search(r"/[_.]", name.removeprefix(path.rstrip("/"))))


def _partition_values(store: Any, path: str, files: list[str]) -> tuple[list[dict[str, Any]], Any]:
    """For each file, the values in its folders' names (Hive partitioning), and then the types of those columns."""
    from pyarrow import dataset, schema

    if not any("=" in name.removeprefix(path) for name in files):
        return [{}] * len(files), schema([])
    found = dataset.dataset(files, filesystem=store, partitioning="hive", partition_base_dir=path)
    by_file = {
        each.path: dataset.get_partition_keys(each.partition_expression) for each in found.get_fragments()
    }
    return [by_file[name] for name in files], found.partitioning.schema


class ParquetChunks(Chunks):
    """A Parquet file, or a folder of them, at a path or an fsspec URL. A chunk is a run of row groups."""

    def __init__(self, location: str) -> None:
        from fsspec.core import url_to_fs

        self.location, self.rows, self._groups = location, 0, list[_Groups]()
        self._stored: list[str] = []
        with reading_errors(location):
            store, path = url_to_fs(location)
            if not (files := _data_files(store, path)):
                raise IsADirectoryError if store.isdir(path) else FileNotFoundError
            with _arrow_errors():
                constants, types = _partition_values(store, path, files)
            for file, own in zip(files, constants, strict=True):
                self._add(file, own, is_first=file == files[0])
        self._types = {each.name: each.type for each in types if each.name not in self._stored}
        self._stored = [*self._stored, *self._types]
        check_width(len(self._stored))
        self.columns = named(self._stored, pl.DataFrame([[0]] * len(self._stored)), None).columns
        self.count = len(self._groups)

    def batches(self, chunk: int, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        import pyarrow

        stored, (file, numbers, constants) = (
            dict(zip(self.columns, self._stored, strict=True)),
            self._groups[chunk],
        )
        in_file = [stored[name] for name in columns if stored[name] not in self._types]
        with reading_errors(self.location), self._open(file) as source, _arrow_errors():
            for batch in source.iter_batches(self.batch_rows, numbers, in_file, False):
                arrays = {name: batch[name] for name in in_file} | {
                    name: pyarrow.repeat(pyarrow.scalar(constants.get(name), kind), batch.num_rows)
                    for name, kind in self._types.items()
                }
                yield pl.DataFrame([pl.Series(name, arrays[stored[name]]) for name in columns])

    def _add(self, file: str, constants: dict[str, Any], is_first: bool) -> None:
        with self._open(file) as source:
            if is_first:
                self._stored = source.schema_arrow.names
            elif set(source.schema_arrow.names) != set(self._stored):
                raise InputError(f"its file {file} has other columns than the first.")
            filled = _CHUNK_ROWS
            for number in range(source.num_row_groups):
                if filled >= _CHUNK_ROWS // 2:
                    self._groups.append(_Groups(file, [], constants))
                    filled = 0
                self._groups[-1].numbers.append(number)
                filled += source.metadata.row_group(number).num_rows
            self.rows += source.metadata.num_rows

    def _open(self, file: str) -> Any:
        from fsspec.core import url_to_fs
        from pyarrow import parquet

        with _arrow_errors():
            store = url_to_fs(self.location)[0] if "://" in self.location else None
            return parquet.ParquetFile(file, filesystem=store, pre_buffer=False, buffer_size=1 << 16)


@contextmanager
def _arrow_errors() -> Iterator[None]:
    import pyarrow

    try:
        yield
    except pyarrow.ArrowException as error:
        raise OSError(str(error)) from None
