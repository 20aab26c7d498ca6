"""Systems in other tools' files, and in our own text. A format is a module with `read` and `write`."""
