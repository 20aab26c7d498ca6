"""The multi-objective algorithms that islands run, one module for each.

Most are a `Strategy`: a rule for mating selection and a rule for survival, run by the loop in `evolution`.
"""
