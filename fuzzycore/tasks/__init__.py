"""Tasks: everything that the search knows about a problem."""
