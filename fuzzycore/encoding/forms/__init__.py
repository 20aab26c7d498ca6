"""The kinds of model beyond the default: their genes, refinement and decoding."""
