"""Pictures of models and fronts: `figures` draws with matplotlib, and `notebook` writes HTML."""
