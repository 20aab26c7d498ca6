"""What an island is for: it gives the front, validates it, or searches resamples for the consensus."""

ROLES = ("search", "validation", "resampling")
RESAMPLING = -1  # the `search` of an island that searches resamples


def role_of(search: int) -> str:
    return "resampling" if search == RESAMPLING else "validation" if search else "search"
