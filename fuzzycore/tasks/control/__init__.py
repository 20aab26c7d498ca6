"""Fuzzy controllers for a plant: the closed loop, its measures, the baselines and the task."""
