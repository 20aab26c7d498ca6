"""How much more delay and gain a loop stands, found by simulation, since a fuzzy loop has no frequency response."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fuzzycore.decision.preferences import signs
from fuzzycore.tasks.control import measures
from fuzzycore.tasks.control.baselines import constant_law
from fuzzycore.tasks.control.loop import Scenarios, Trajectory
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.search import Controller
from fuzzycore.tasks.simulated import SimulatorError

_SCENARIOS = 16
_MOST_GAIN, _GAIN_STEP = 100.0, 1.01
_DURATIONS = (
    3  # A loop that tracks runs this many times as long, so that an oscillation can die away or grow.
)
_QUIET, _FADING = (
    0.02,
    0.9,
)  # An oscillation counts if it is more than a share of the step, and keeps this much of it.


class Margin(NamedTuple):
    value: float  # the most that the loop stood
    is_bound: bool  # whether it stood all that was tried, so that the margin is at least the value


class Margins(NamedTuple):
    delay: Margin  # seconds, on top of each scenario's own
    gain: Margin  # a factor on the command's departure from its initial value


def find_margins(problem: ControlProblem, controller: Controller) -> Margins | None:
    """The margins of the worst among some test scenarios. None if the loop does not stand even these as they are."""
    scenarios = problem.test.take(np.arange(_SCENARIOS))
    plant, is_tracking = problem.plant, bool(problem.plant.tracked)
    if is_tracking:
        held = np.arange(_DURATIONS * plant.samples).clip(max=plant.samples - 1)
        scenarios = scenarios.at_samples(held)._replace(noise=scenarios.noise[held, :0])
    holds_up = (_settles if is_tracking else _keeps_its_lead)(problem, controller, scenarios)

    def stands(delay: int, gain: float) -> bool:
        changed = controller._replace(loop=controller.loop._replace(gain=gain))
        try:
            with np.errstate(all="ignore"):
                trajectory = plant.respond(changed, scenarios._replace(delays=scenarios.delays + delay))
                return not plant.diverges(trajectory) and holds_up(trajectory)
        except SimulatorError:
            return False

    if not stands(0, 1.0):
        return None
    delay = _last_that_stands(lambda samples: stands(samples, 1.0), plant.samples // 4)
    steps = round(np.log(_MOST_GAIN) / np.log(_GAIN_STEP))
    gain = _last_that_stands(lambda step: stands(0, _MOST_GAIN ** (step / steps)), steps)
    return Margins(
        delay._replace(value=delay.value * plant.sample_time),
        gain._replace(value=_MOST_GAIN ** (gain.value / steps)),
    )


def _settles(
    problem: ControlProblem, controller: Controller, scenarios: Scenarios
) -> Callable[[Trajectory], bool]:
    """Saturation keeps an unstable loop from diverging, so the test is for an oscillation that lasts."""
    steps = problem.plant.steps

    def swings(trajectory: Trajectory) -> Iterable[np.ndarray]:
        return (
            np.ptp(part, axis=0) for part in np.array_split(measures.errors(trajectory), 2 * _DURATIONS)[-2:]
        )

    def test(trajectory: Trajectory) -> bool:
        earlier, last = swings(trajectory)
        return not ((last > quiet) & (last > _FADING * earlier)).any()

    # A plant that is forced, or a law with a dead zone, may keep a small swing as it is.
    _, usual = swings(problem.plant.respond(controller, scenarios))
    quiet = np.clip(2 * usual, _QUIET * steps, 10 * _QUIET * steps)
    return test


def _keeps_its_lead(
    problem: ControlProblem, controller: Controller, scenarios: Scenarios
) -> Callable[[Trajectory], bool]:
    """With no target to settle on, a loop has to keep half of its lead over a command that stays at rest."""
    name = problem.plant.objectives[0]

    def cost(trajectory: Trajectory) -> float:
        return float(signs([name])[0] * problem.known_measures[name](trajectory).mean())

    resting = Controller(constant_law(problem.loop.rest), problem.loop._replace(incremental=False))
    own, idle = (cost(problem.plant.respond(each, scenarios)) for each in (controller, resting))
    return lambda trajectory: cost(trajectory) <= (own + idle) / 2


def _last_that_stands(stands: Callable[[int], bool], most: int) -> Margin:
    """The last whole number before the first that fails, by doubling and then by bisection. 0 is known to stand."""
    good, bad = 0, 1
    while stands(bad):
        if bad >= most:
            return Margin(bad, True)
        good, bad = bad, min(2 * bad, most)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if stands(middle) else (good, middle)
    return Margin(good, False)
