"""The fuzzy model: variables, rules, inference, its text and its file."""
