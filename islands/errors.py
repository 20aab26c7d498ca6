"""The error of a search that failed once it was under way."""


class SearchError(RuntimeError):
    """An island raised an error, most often in a user's own algorithm or objective."""
