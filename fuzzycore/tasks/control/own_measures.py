"""A user's own measure: a function from one scenario's time series, by name, to a number that is minimised."""

import numpy as np

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from fuzzycore.tasks.control.loop import DERIVED, Trajectory
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.simulated import SimulatorError, described


class OwnMeasure:
    """The series are the time, each signal, state and command, and each output's target and error."""

    def __init__(self, name: str, plant: Plant) -> None:
        self.name, self.plant, self.function = name, plant, resolve(name)
        if not callable(self.function):
            raise InputError(
                f"{name!r} is not a function. A measure takes a trajectory and returns a number."
            )

    def __call__(self, trajectory: Trajectory) -> np.ndarray:
        plant, count = self.plant, trajectory.targets.shape[2]
        series = {name: values_of(trajectory) for name, values_of in plant.series.items()}
        for output in range(plant.tracked):
            target, error = plant.feedback[len(plant.signals) + len(DERIVED) * output :][:2]
            series[target] = trajectory.targets[:, output]
            series[error] = series[target] - trajectory.signals[:, output]
        values = []
        for at, length in enumerate(plant.lengths(trajectory).tolist()):
            rows = slice(at, None, count) if plant.copies > 1 else at
            run = {"time": np.arange(length) * trajectory.sample_time}
            run |= {name: each[:length, rows].copy() for name, each in series.items()}
            try:
                values.append(float(self.function(run)))
            except Exception as error:
                hint = f" The trajectory has {', '.join(run)}." * isinstance(error, KeyError | AttributeError)
                raise SimulatorError(f"The measure {self.name} raised {described(error)}.{hint}") from None
        return np.array(values)
