"""From cells to typed columns, and from those to a model's variables and their values."""
