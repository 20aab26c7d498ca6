"""MATLAB's .fis files, with what Octave's toolkit and FuzzyLite add to them."""

from fuzzycore.io.formats.fis.reading import read
from fuzzycore.io.formats.fis.writing import write

__all__ = ["read", "write"]
