"""Tuning of a given model's membership functions and conclusions, with optional rule selection.

`parameters` lays the model's numbers out as one vector, `shifts` says how far they may move, and `tuner` turns a
genome into the tuned model. Tuning on a table, tuning of a controller and the associative classifiers all use it.
"""
