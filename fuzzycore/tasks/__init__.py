"""The one seam between a problem and the search, and the tasks that stand on it."""
