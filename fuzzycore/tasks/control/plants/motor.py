"""The speed of a DC motor, with the constants of the University of Michigan's Control Tutorials."""

import numpy as np

from fuzzycore.tasks.control.options import PlantOptions, ScenarioOptions
from fuzzycore.tasks.control.plants.linear import LinearPlant

# The states are the speed in rad/s and the current in A.
_SYSTEM = {
    "A": [["-b / J", "K / J"], ["-K / L", "-R / L"]],
    "B": [0, "1 / L"],
    "C": [[1, 0]],
    "inputs": "voltage",
    "outputs": "speed",
}
_SCENARIOS = {
    "count": 12,
    "duration": 4,
    "sample_time": 0.01,
    "saturation": 24,
    "noise": 0.005,
    "target": (0.3, 1.5),
    "initial": 0,
    "disturbance": (0, 0.03),
    "disturbance_time": 2,
    "parameters": {"J": (0.008, 0.012), "b": (0.08, 0.12), "K": 0.01, "R": 1, "L": 0.5},
}


class Motor(LinearPlant):
    title = "the DC motor"

    def __init__(self, options: ScenarioOptions) -> None:
        super().__init__(PlantOptions.model_validate(_SYSTEM), options, _SCENARIOS, ("speed", "current"))

    def load_matrix(self, b: np.ndarray, parameters: dict[str, np.ndarray]) -> np.ndarray:
        """The load is a torque on the shaft, in N m."""
        return np.array([[-1 / parameters["J"]], [0 * parameters["J"]]])
