"""Which of two classes is the positive one, as far as their labels say."""

from collections.abc import Sequence

from fuzzycore.model.rule import Label

_POSITIVE = ("1", "yes", "y", "true", "t", "high")


def plainly_positive(classes: Sequence[Label]) -> Label | None:
    """True, yes, 1, high or the greater number. None for other labels, and unless there are two."""
    if len(classes) != 2:
        return None
    if not any(isinstance(label, str) for label in classes):
        return max(classes, key=float)
    said = [label for label in classes if str(label).strip().casefold() in _POSITIVE]
    return said[0] if len(said) == 1 else None
