"""The Fuzzy Control Language of IEC 61131-7, with what jFuzzyLogic and FuzzyLite add to it."""

from fuzzycore.formats.fcl.reading import read
from fuzzycore.formats.fcl.writing import write

__all__ = ["read", "write"]
