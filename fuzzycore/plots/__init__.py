"""Pictures of models and fronts: what to draw, and drawing it with matplotlib or in a notebook."""
