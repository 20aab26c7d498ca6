"""The island model: islands that evolve populations, migration between them, and the coordinator with its archive.

An epoch is the generations that an island runs between two migrations. A task may ask for several searches, each
with its own islands and archive: search 0 gives the results, and the others serve it, such as by cross-validation.
"""
