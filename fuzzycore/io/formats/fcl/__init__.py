"""The Fuzzy Control Language of IEC 61131-7, with what jFuzzyLogic and FuzzyLite add to it."""

from fuzzycore.io.formats.fcl.reading import read
from fuzzycore.io.formats.fcl.writing import write

__all__ = ["read", "write"]
