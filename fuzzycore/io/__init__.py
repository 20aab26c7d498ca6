"""Write a model as code or as a document (`exports`), and read and write fuzzy systems as text (`formats`)."""
