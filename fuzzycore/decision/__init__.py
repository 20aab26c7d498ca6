"""The front of results, and how one of them is picked."""
