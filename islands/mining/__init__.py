"""Association rules and subgroups as jobs and as Python classes."""
