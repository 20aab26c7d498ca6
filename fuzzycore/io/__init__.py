"""A model as code, as a document, or in another tool's format, and back."""
