"""Turn cells into typed columns, and those into a model's variables and their values.

For training, `interpretation` decides what each column holds, and `variables` chooses the usable ones. For
prediction, `conversion` reads each column as the training table was read. `values` serves both.
"""
