"""The algorithms that islands run. Ours are a way to mate and a way to survive, in one shared loop."""
