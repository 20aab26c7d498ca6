"""The plants and the slow problem of control_of_own_plants.py, as a user would write them."""

import time

import numpy as np


def tank(t, x, u, p):
    """A conical tank behind a slow valve, in metres and seconds."""
    area = np.pi * (max(x[0], 0.05) / 2) ** 2
    return (0.01 * x[1] - p["c"] * np.sqrt(max(x[0], 0.0))) / area, (u[0] - x[1]) / 2


def reaction_rate(temperature):
    return 7.2e10 * np.exp(-8750 / temperature)


def reactor(t, x, u, p):
    """Seborg's stirred reactor, in kelvin and minutes."""
    reacting = reaction_rate(x[1]) * x[0]
    return 1 - x[0] - reacting, p["F"] - x[1] + 209.2 * reacting + p["U"] / 23900 * (u[0] - x[1])


JOBS = {
    "tank": {
        "plant": {"dynamics": tank, "states": ["h", "q"]},
        "scenarios": {
            "duration": 200,
            "sample_time": 0.5,
            "saturation": [0, 3],
            "delay": 1,
            "noise": 0.002,
            "disturbance": [-0.2, 0.2],
            "initial": [[0.2, 0.4], [0.5, 0.6]],
            "target": [0.3, 0.8],
            "parameters": {"c": [0.009, 0.011]},
        },
    },
    "reactor": {
        "plant": {"dynamics": reactor, "states": ["a", "T"], "outputs": ["T"]},
        "scenarios": {
            "duration": 10,
            "sample_time": 0.025,
            "saturation": [250, 350],
            "noise": 0.05,
            "disturbance": [-3, 3],
            "initial": [[0.877, 0.877], [324.5, 324.5]],
            "target": [330, 350],
            "parameters": {"F": [348, 352], "U": [48_000, 52_000]},
        },
    },
}


class Slow:
    """A pygmo problem whose evaluation takes 50 ms, and no CPU."""

    def fitness(self, x):
        time.sleep(0.05)
        return [x[0], (1 - x[0]) ** 2 + x[1]]

    def get_bounds(self):
        return [0, 0], [1, 1]

    def get_nobj(self):
        return 2
