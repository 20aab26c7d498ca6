"""Runs: searches whose job, checkpoints and results are kept in a folder."""
