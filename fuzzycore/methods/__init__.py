"""The published methods, one module each. `catalogue` lists them by name, and `components` has what they share."""
