"""Version 2 of our own text format: a header, and then the model as it prints."""
