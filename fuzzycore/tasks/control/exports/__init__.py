"""A run's controller as code: the model's export, and a step function that does what the loop does each sample."""

import logging
from textwrap import wrap

from fuzzycore.model.model import Model
from fuzzycore.tasks.control.exports import c, python
from fuzzycore.tasks.control.record import LoopRecord

log = logging.getLogger(__name__)

_COMMENTS = {"sql": "-- ", "markdown": "> ", "text": "# ", "fll": "# ", "fcl": "// ", "fis": "% "}


def whole_controller(
    text: str, format: str, model: Model, loop: LoopRecord, number: int, name: str | None
) -> str:
    """The model's export `text` with the rest of the controller, or with a note of what it lacks.

    `number` is the model's on the front, and `name` the prefix of the symbols in C.
    """
    if loop.model_is_whole:
        return text
    if format == "c":
        return f"{text}\n{c.step_function(model, loop, number, name or 'model')}"
    if format == "python":
        return f"{text}\n\n{python.step_function(model, loop, number)}"
    note = (
        f"These are the rules alone. They lack the controller's sample time ({loop.sample_time:g} s), its "
        f"filter ({loop.filters[number]:g} s), anti-windup and saturation. The C and Python exports are the whole "
        "controller."
    )
    log.warning(note)
    if format not in _COMMENTS:
        return text
    return text + "\n" + "".join(f"{_COMMENTS[format]}{line}\n" for line in wrap(note, 100))
