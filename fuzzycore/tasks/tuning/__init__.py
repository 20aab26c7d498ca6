"""Tuning of a learned or hand-written model on a table: its terms and conclusions move, and its rules are selected."""
