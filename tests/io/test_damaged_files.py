"""Any text gives a model that works, or one line that says what is wrong."""

import logging
import random
import re
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from sample_files import TEXTS
from sample_models import additive, formulas, scatter, shapes, tsk, winner

from fuzzycore import InputError, parse
from fuzzycore.io.formats.files import from_bytes
from fuzzycore.model.storage import from_json, to_json

FORMATS = sorted(TEXTS)
NUMBERS = [
    "0",
    "-0",
    "-1",
    "1",
    "0.5",
    "2",
    "1e-320",
    "1e-200",
    "1e30",
    "1e308",
    "-1e308",
    "1e999",
    "nan",
    "1_0",
]
MARKS = [*" \n\t()[]:;=,'\"-^*/#%|.\0é\x0c\u2028\ud800", "", ":=", "..", "(*", "*)", "//", "²", "٣"]
WORDS = (  # noqa: SIM905
    "not any always missing to power very at least or and with then is if height lower x log( Function COSINE "
    "DSIGM GBELL NC NSUM HAMACHER COGF RANGE hybrid Constant Linear Binary Discrete rectangle points"
).split()
MORE_RULES = """
disjunction = einstein sum
input "a, b": yes, no, not asked
input level
    gap = 2
    near: gaussian 0 2 height 0.9
    edge: points 0 1, 2 0.5, 3 0
    wave: sin(x)^2
output y from 0 to 9
    default = 3
    holds = yes
    line: 2 * level - 1
IF NOT ("a, b" is yes or no OR level is power 3 near) THEN y is line WITH 0.5
IF level is edge AND level is not wave THEN y is very 4
IF always THEN y is level / 2
"""
CLASSES = """
input age from 0 to 90: young, middle, old
input size
    big: rising 1 5 lower rising 2 6 height 0.8
output risk: low, high
    default = high
IF age is at least middle AND size is big THEN risk is high WITH 0.7
IF age is young to middle or missing THEN risk is low
"""


@cache
def originals(format):
    texts = [TEXTS[format], *[MORE_RULES, CLASSES] * (format == "rules")]
    for make in (additive, winner, tsk, scatter, shapes, formulas) * (format != "rules"):
        with suppress(InputError):
            texts.append(make().export(format))
    return texts


def damaged(text, rng):
    """The text after a few changes to its numbers, words, marks or lines."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        by_line = rng.random() < 0.2
        parts = text.splitlines(True) if by_line else re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?|\w+|\s+|.", text)
        numbers = [at for at, part in enumerate(parts) if re.fullmatch(r"-?\d\S*", part)]
        at, change = rng.randrange(len(parts) or 1), rng.randrange(6)
        if change < 2 and numbers:
            parts[rng.choice(numbers)] = rng.choice(NUMBERS)
        else:
            piece = rng.choice(rng.choice([parts or MARKS, MARKS, [f" {word} " for word in WORDS]]))
            parts[at : at + rng.choice([0, 1, 1, 3])] = [piece] * rng.choice([0, 1, 1, 1, 2, 40])
        text = "".join(parts)
    return text


def check(text, format):
    """Whether the text gives a model."""
    try:
        model = parse(text, format)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
        assert len(str(error).encode()) < 2000
        return False
    assert str(model).encode()
    assert from_json(to_json(model).encode(), "It").n_rules == model.n_rules
    if not any(variable.is_category for variable in model.variables):
        assert len(model.predict(np.resize([0.0, 3.0, np.nan, 25.0, -1.0], (5, len(model.columns))))) == 5
    for other in ("fll", "fcl", "fis"):
        with suppress(InputError):
            model.export(other)
    return True


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_text(format, caplog):
    caplog.set_level(logging.ERROR)
    rng = random.Random(0)
    outcomes = {check(damaged(rng.choice(originals(format)), rng), format) for _ in range(150)}
    assert outcomes == {True, False}


@pytest.mark.parametrize("format", FORMATS)
def test_bytes_that_are_no_system(format):
    rng = random.Random(0)
    for data in (b"", b"\xff\xfe\0", b"\xff\xfe\0\xd8a\0", *(rng.randbytes(size) for size in range(1, 40))):
        with pytest.raises(InputError, match=rf"^file\.{format}[ ,:][^\n]*$"):
            from_bytes(data, f"file.{format}")
