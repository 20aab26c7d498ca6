"""Tuning of a given controller: its gains and its terms."""
