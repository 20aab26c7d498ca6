"""A study's description: the options that its members share, and the lists of values that they differ in."""

import json
import math
import os
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product, takewhile
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from fuzzycore.errors import InputError, unknown
from fuzzycore.naming import name_of
from fuzzycore.tasks.option_marks import Holds
from islands.service.job import Job, make_job, takes_table
from islands.service.runs.inputs import full_path
from islands.service.runs.storage import without_keys

MOST_MEMBERS = 100_000
# These say where the whole study runs, and change no result.
PLACEMENT = ("workers", "address")
PATH_OPTIONS = Job.holding(Holds.PATH)

_MEMBERS_TRIED = 200
Options = dict[str, Any]


class Factor(BaseModel):
    """One list of a sweep. Each of its levels is the options that a member gets from it, most often just one."""

    name: str
    levels: list[Options]

    @property
    def keys(self) -> list[str]:
        """The keys that any level sets, written with a dot if they lie in a table."""
        return list({key: None for level in self.levels for key in _dotted(level)})

    def cells(self) -> list[dict[str, Any]]:
        """Each level's values for results.csv. Paths lose the folder that they all share."""
        found = [_dotted(level) for level in self.levels]
        for key in set(PATH_OPTIONS).intersection(self.keys):
            having = [each for each in found if isinstance(each.get(key), str)]
            paths = [re.split(r"[/\\]", each[key]) for each in having]
            folders = zip(*(path[:-1] for path in paths), strict=False)
            shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
            for each, path in zip(having, paths, strict=True):
                each[key] = "/".join(path[shared:])
        return [{key: _as_cell(value) for key, value in each.items()} for each in found]

    def labels(self) -> list[str]:
        """A name for each level. A file's name stands alone where that tells the levels apart."""
        cells, keys = self.cells(), self.keys
        varying = [key for key in keys if len({repr(each.get(key)) for each in cells}) > 1] or keys
        files = (key for key in PATH_OPTIONS if key in varying)
        varying = next(
            ([key] for key in files if len({each.get(key) for each in cells}) == len(cells)), varying
        )
        return [
            " ".join(
                value if isinstance(value := each[key], str) and key == varying[0] else f"{key}={value}"
                for key in varying
                if key in each
            )
            or "default"
            for each in cells
        ]


class Study(BaseModel):
    """The members are all combinations of one level from each factor. The last factor changes fastest."""

    shared: Options
    factors: list[Factor]

    @classmethod
    def of(cls, options: Mapping[str, Any], changes: Mapping[str, Any] = {}) -> Self:
        """The study of a job file's options, with flags as `changes`. It leaves out the keys in PLACEMENT.

        A member that is no valid job fails by itself later. The study is refused if no member seems to be valid.
        """
        shared = _plain({key: value for key, value in {**options, **changes}.items() if value is not None})
        sweep = shared.pop("sweep", None)
        if not isinstance(sweep, dict) or not sweep:
            raise InputError("[sweep] is a table with a list for each key to vary, such as seed = [0, 1, 2].")
        lists = dict(_lists(sweep, ()))
        if (size := math.prod(map(len, lists.values()))) > MOST_MEMBERS:
            raise InputError(f"The sweep has {size:,} members, and the limit is {MOST_MEMBERS:,}. Split it.")
        factors = [_factor(place, values) for place, values in lists.items()]
        _check_keys(shared, factors, [key for key, value in changes.items() if value is not None])
        kept = {key: value for key, value in shared.items() if key not in PLACEMENT}
        study = cls(shared=_with_full_paths(kept), factors=factors)
        study._check_some_member_is_valid()
        return study

    @property
    def size(self) -> int:
        return math.prod(len(factor.levels) for factor in self.factors)

    @property
    def files(self) -> list[str]:
        """The path or URL of every file that a member reads."""
        levels = [self.shared, *(level for factor in self.factors for level in factor.levels)]
        return list({path: None for level in levels for path in files_of(level).values()})

    def members(self) -> Iterator[tuple[int, ...]]:
        """Each member, as the number of its level of each factor."""
        return product(*(range(len(factor.levels)) for factor in self.factors))

    def options(self, member: tuple[int, ...]) -> Options:
        """The keys of the job file that would make this member alone."""
        options = self.shared
        for factor, level in zip(self.factors, member, strict=True):
            options = _merged(options, factor.levels[level])
        return options

    def _check_some_member_is_valid(self) -> None:
        members, refusals = list(self.members()), []
        for member in random.Random(0).sample(members, min(len(members), _MEMBERS_TRIED)):
            try:
                # A job would read these two files as it is made, and only a cluster may be able to.
                make_job(self.options(member) | {"start_from": None, "tune": None})
            except InputError as error:
                refusals.append(error)
            else:
                return
        raise refusals[0]


def files_of(options: Options) -> dict[str, str]:
    """The paths and URLs among the options, by key. Some of those keys may hold a model's JSON instead."""
    given = ((key, options.get(key)) for key in PATH_OPTIONS)
    return {key: path for key, path in given if isinstance(path, str) and not path.startswith("{")}


def _lists(table: Options, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list]]:
    """Each list of a sweep with its place, which has several parts for a key such as `read.decimal`."""
    for key, values in table.items():
        inner = (*place, key) if place else tuple(key.split("."))
        if isinstance(values, dict) and values:
            yield from _lists(values, inner)
        elif isinstance(values, list) and values:
            yield inner, values
        else:
            raise InputError(
                f"In [sweep], {'.'.join(inner)} needs a list of one value or more, not {values!r}."
            )


def _factor(place: tuple[str, ...], values: list) -> Factor:
    """A table in the list of a key that takes none holds options that go together."""
    levels = []
    for value in values:
        if value is None:
            value = {}
        elif not (isinstance(value, dict) and len(place) == 1 and not takes_table(place[0])):
            for key in reversed(place):
                value = {key: value}
        levels.append(_with_full_paths(value))
    counts, name = Counter(json.dumps(level, sort_keys=True) for level in levels), ".".join(place)
    if len(counts) < len(levels):
        raise InputError(f"In [sweep], {name} lists {counts.most_common(1)[0][0]} twice.")
    return Factor(name=name, levels=levels)


def _check_keys(shared: Options, factors: list[Factor], flags: list[str]) -> None:
    swept = Counter(key for factor in factors for key in factor.keys)
    for key in dict.fromkeys([*shared, *(key.partition(".")[0] for key in swept)]):
        if key not in Job.model_fields:
            raise unknown("option", key, Job.model_fields)
    for key, count in swept.items():
        if key in PLACEMENT:
            raise InputError(f"{key} is for the whole study and changes no result, so put it above [sweep].")
        if key in flags:
            raise InputError(f"The sweep varies {key}, so it cannot also be given for the whole study.")
        if count > 1:
            raise InputError(f"In [sweep], two lists set {key}.")


def _with_full_paths(options: Options) -> Options:
    """A run folder that is given for a model stands for its pick."""
    paths = {key: full_path(without_keys(path)) for key, path in files_of(options).items()}
    picks = {key: Path(path, "model.json") for key, path in paths.items() if key != "table"}
    return options | paths | {key: str(pick) for key, pick in picks.items() if pick.is_file()}


def _merged(options: Options, changes: Options) -> Options:
    return options | {
        key: _merged(options[key], new)
        if isinstance(new, dict) and isinstance(options.get(key), dict)
        else new
        for key, new in changes.items()
    }


def _dotted(options: Options, prefix: str = "") -> Options:
    found: Options = {}
    for key, value in options.items():
        found |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return found


def _as_cell(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return ",".join(value) if value and all(isinstance(each, str) for each in value) else json.dumps(value)


def _plain(options: Options) -> Options:
    """Options that were given in Python, as a job file would hold them."""

    def converted(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, range):
            return list(value[: MOST_MEMBERS + 1])
        if hasattr(value, "tolist"):
            return value.tolist()
        if callable(value):
            return name_of(value)
        raise InputError(f"A study cannot store {value!r}. Give text, a number, a path or a function.")

    return json.loads(json.dumps(options, default=converted))
