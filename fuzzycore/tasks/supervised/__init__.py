"""Classification and regression: from a table to examples, a task, estimates and a front of models."""
