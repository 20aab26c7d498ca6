"""The arithmetic of inference. `sums`, `averages`, `defuzzification` and `expert` each hold a tier of operations.

A step function fills `registers[out]` for the first `rows` rows of data. `step` is its line of
`Program.steps`. Compiled, it allocates nothing. A missing value is NaN, and `x != x` tests for it.
"""
