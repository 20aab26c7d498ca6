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
    """How to pick: by preferences, at the knee, or `like` a result that the user chose by its number.

    A result's number changes with the front, so the request holds that result's objectives in its place.
    """

    knee: bool = False
    like: dict[str, float] = Field({})

    @classmethod
    def for_result(cls, row: dict, objectives: Sequence[str]) -> Self:
        values = with_error(row)
        return cls(like={name: values[name] for name in objectives})

    def applied(self, front: Front, objectives: Sequence[str]) -> Front:
        """The front with this pick. It goes by the values in front.csv, which are those that the user saw."""
        if not front:
            return front
        preferences: Preferences = self
        if self.like:
            # More search lowers the error at each size, so the size is what the user's choice keeps.
            priorities = {name: 1e6 for name in _SIZES if name in self.like}
            preferences = Preferences(reference=self.like, priorities=priorities)
        return replace(
            front, pick=repicked(replace(front, validated=()), objectives, preferences, self.knee).pick
        )

    def applied_again(self, front: Front, objectives: Sequence[str]) -> Front:
        """Like `applied`, for the new front of a resumed run. Its error says that the earlier results are kept."""
        try:
            return self.applied(front, objectives)
        except InputError as error:
            raise InputError(
                f"The new front cannot be picked as `islands pick` last asked: {error} The search is saved, "
                "and the earlier results stay. Pick in another way, and then resume again."
            ) from None
