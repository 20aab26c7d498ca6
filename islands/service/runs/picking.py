"""What a user asked of `islands pick`, kept so that a resumed run's new front is picked in the same way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from pydantic import Field

from fuzzycore.decision.front import Front
from fuzzycore.decision.preferences import Preferences, repicked, with_error
from fuzzycore.errors import InputError

_SIZES = ("conditions", "rules")


class PickRequest(Preferences):
    """Preferences, the knee, or a result `like` one that was picked by its number, which a new front changes."""

    knee: bool = False
    like: dict[str, float] = Field({})  # that result's objectives

    @classmethod
    def for_result(cls, row: dict, objectives: Sequence[str]) -> Self:
        figures = with_error(row)
        return cls(like={name: figures[name] for name in objectives})

    def applied(self, front: Front, objectives: Sequence[str]) -> Front:
        """The front with this pick. It goes by the figures of front.csv, which are those that the user saw."""
        if not front:
            return front
        wishes: Preferences = self
        if self.like:
            # More search lowers the error at each size, so the size is what the user's choice keeps.
            priorities = {name: 1e6 for name in _SIZES if name in self.like}
            wishes = Preferences(reference=self.like, priorities=priorities)
        return replace(front, pick=repicked(replace(front, validated=()), objectives, wishes, self.knee).pick)

    def applied_again(self, front: Front, objectives: Sequence[str]) -> Front:
        """The same for the front of a run that has gone on, whose earlier results are still in its folder."""
        try:
            return self.applied(front, objectives)
        except InputError as error:
            raise InputError(
                f"The new front cannot be picked as `islands pick` last asked: {error} The search is saved, "
                "and the earlier results stay. Pick in another way, and then resume again."
            ) from None
