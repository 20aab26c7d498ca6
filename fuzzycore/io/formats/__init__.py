"""Read and write fuzzy systems as text: other tools' .fll, .fcl and .fis files, and our own .rules.

A format has a function `read(text, system)`, which fills a `System`. Those that can be exported also have
`write(model)`, which starts from the model as a `FlatSystem`.
"""
