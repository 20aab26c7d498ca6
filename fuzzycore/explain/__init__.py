"""Explain a model's predictions: the rules that fired, what each contributed, and what is unusual about the row."""
