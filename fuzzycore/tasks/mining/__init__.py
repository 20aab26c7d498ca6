"""Descriptive rules: association rules and subgroups, confirmed on rows that the search did not see."""
