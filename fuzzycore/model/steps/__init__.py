"""The arithmetic of inference, with a module for each tier of operations.

A step function fills `registers[out]` for the first `rows` rows of data. `step` is its line of
`Program.steps`. Compiled, it allocates nothing. A missing value is NaN, and `x != x` tests for it.
"""
