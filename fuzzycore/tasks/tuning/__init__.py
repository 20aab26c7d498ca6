"""Tuning of any model, learned or written: its terms and conclusions move, and its rules are selected."""
