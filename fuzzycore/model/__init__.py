"""The fuzzy model: its parts, its inference, its printed text and its file.

The parts, smallest first, are `term` (membership functions), `variable`, `rule` (conditions and antecedents),
`logic` (t-norms, s-norms and hedges), `output` (consequents and defuzzification) and `model`.

For inference, `membership`, `firing` and `combination` translate a model into a `program`, which is a list of
steps over arrays. `inference` runs those steps, and the package `steps` holds their arithmetic.
"""
