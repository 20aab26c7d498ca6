"""The options with which a user says how to read a file that is ambiguous."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from fuzzycore.data.columns.spellings import name_key
from fuzzycore.errors import InputError, unknown

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(BaseModel):
    """How to read a table. Whatever is not set here is worked out from the file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    encoding: str | None = Field(None, description="Text encoding, if not UTF-8, UTF-16 or cp1252.")
    separator: str | None = Field(None, description="The character between cells, or 'tab' or 'space'.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark: '.' or ','.")
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="Whether 01/02/2024 has the day first (dmy) or the month first (mdy)."
    )
    header_row: int | None = Field(
        None, ge=0, description="The row with the column names, counted from 1, or 0 if there is none."
    )
    sheet: str | None = Field(None, description="The name of the workbook's sheet to read.")
    gaps: tuple[str, ...] | dict[str, tuple[str, ...]] | None = Field(
        None,
        description="Codes for a missing value, such as -999,unknown. COLUMN=-999 holds for one column only.",
    )

    def missing_codes(self, column: str) -> tuple[str, ...]:
        """The user's codes for a missing value in this column."""
        if not isinstance(self.gaps, dict):
            return self.gaps or ()
        named = (codes for name, codes in self.gaps.items() if name_key(name) in ("", name_key(column)))
        return tuple(code for codes in named for code in codes)

    def check_columns(self, columns: Sequence[str]) -> None:
        """Refuse codes for a missing value that name a column which the table does not have."""
        known = {"", *map(name_key, columns)}
        for name in self.gaps if isinstance(self.gaps, dict) else ():
            if name_key(name) not in known:
                raise unknown("column", name, columns)

    def refuse(self, kind: str, *names: str) -> None:
        """Refuse these options if they are set. They do not apply to this `kind` of file, which may be the
        wrong file.
        """
        for name in names:
            if getattr(self, name) is not None:
                raise InputError(f"it is {kind}, so --{name.replace('_', '-')} does not apply. Leave it out.")

    @field_validator("gaps", mode="before")
    @classmethod
    def _as_codes(cls, given: Any) -> Any:
        """Accept a single code, text with commas between codes, a list of codes, or any of these for each column."""
        if isinstance(given, Mapping):
            return {str(column): cls._as_codes(codes) or () for column, codes in given.items()}
        if isinstance(given, str):
            return tuple(code.strip() for code in given.split(",")) if given else None
        return None if given is None else tuple(map(str, given if isinstance(given, Iterable) else [given]))

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding; cp1251, shift_jis and gbk are examples") from None
        return name

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        mark = given and _SEPARATOR_NAMES.get(given, given)
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise ValueError(f"{given!r} is not one ASCII character, 'tab' or 'space'")
        return mark
