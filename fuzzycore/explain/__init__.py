"""Why a model answers as it does: the rules that fired, what each added, and what is odd about the row."""
