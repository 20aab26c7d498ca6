"""Turn files, frames and arrays into a model's variables and their values.

`readers` gets the cells out of a file, and `frames` out of an array or a pandas frame. `columns` then works
out what each column holds. `folds` splits the rows for validation.
"""
