"""A Gymnasium environment as a plant. A scenario is an episode from one seed, and a sample is a step.

The controller reads the observations and nothing that is derived from them, so its model is all of it.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from fuzzycore.errors import InputError
from fuzzycore.naming import resolve
from fuzzycore.tasks.control.baselines import Pid
from fuzzycore.tasks.control.loop import LoopSettings, Scenarios, Trajectory, law_runner
from fuzzycore.tasks.control.measures import Measure
from fuzzycore.tasks.control.options import MOST_STATES, PlantOptions, ScenarioOptions
from fuzzycore.tasks.control.plant import Plant
from fuzzycore.tasks.control.plants.symmetry import mirror_signs
from fuzzycore.tasks.control.plants.tracking import numbered
from fuzzycore.tasks.control.sampling import Sampler
from fuzzycore.tasks.control.search import Controller, ControllerSearch, Evaluator
from fuzzycore.tasks.simulated import SimulatorError, as_simulator_errors
from fuzzycore.tasks.time_limit import TimeLimited

try:
    import gymnasium
    from gymnasium import spaces
except ImportError:
    raise InputError("An environment needs Gymnasium. Install it with `pip install gymnasium`.") from None

_REWARD, _RUNNING = range(2)  # the rows of a trajectory's `states`
_SIDE_BY_SIDE = 16  # episodes, so that one call of the control law serves them all
_STEPS = 1000  # in an episode, if the environment sets no limit
# A search's usual budget, in the steps of full-length episodes, and bounds on the evaluations that this makes.
_BUDGET_STEPS, _LEAST_BUDGET, _MOST_BUDGET = 19_000_000, 1500, 6000
_WEAKEST = 0.85  # the least strength of the actions in the search's episodes
_CANDIDATE_STARTS = 8  # for each of those episodes
_UNBOUNDED = 1e6  # Some environments write the largest float for a bound that they do not have.


def episode_return(trajectory: Trajectory) -> np.ndarray:
    return trajectory.states[:, _REWARD].sum(axis=0)


def episode_steps(trajectory: Trajectory) -> np.ndarray:
    return trajectory.states[:, _RUNNING].sum(axis=0)


def action_changes(trajectory: Trajectory) -> np.ndarray:
    return np.abs(np.diff(trajectory.commands, axis=0)).sum(axis=(0, 1))


class Environment(Plant):
    """With two discrete actions the law gives one score, and with more it gives one for each."""

    objectives, reported = ("return",), ("effort", "steps")
    is_slow, clips_model, has_corners, period = True, True, False, 1.0
    baseline_islands, is_bang_bang = 1, True
    parity, generations, least_gain = -1, 16, 0.0

    def __init__(self, plant: PlantOptions, options: ScenarioOptions, timeout: float | None) -> None:
        self.title, self.timeout, self._arguments = str(plant.environment), timeout, plant.arguments or {}
        with self._reporting_errors():
            self._maker = _maker(self.title)
            first = self._new_copy()
        self._observations, self._actions = first.observation_space, first.action_space
        bounds = np.array(list(_bounds(self._observations)), float).reshape(-1, 2)
        if len(bounds) > MOST_STATES:
            raise InputError(
                f"{self.title} has {len(bounds):,} observations, and the limit is {MOST_STATES}."
            )
        self.signals = self.inputs = numbered("observation", len(bounds), plant.states, "states")
        self.noisy, self.shown = len(bounds), self.signals[:4]
        saturation = self._read_actions(plant.inputs)
        for name in {"saturation", "sample_time", "step", "rate_limit"} & options.given.keys():
            raise InputError(f"scenarios.{name} does not apply to {self.title}. Leave it out.")
        steps = (first.spec and first.spec.max_episode_steps) or _STEPS
        self.defaults = {"count": 20, "duration": steps, "sample_time": 1, "saturation": saturation}
        super().__init__(options)
        self.budget = min(max(_BUDGET_STEPS // (self.count * self.samples), _LEAST_BUDGET), _MOST_BUDGET)
        self.measures: dict[str, Measure] = {
            "return": episode_return,
            "effort": action_changes,
            "steps": episode_steps,
        }
        self.probes = 1 + _CANDIDATE_STARTS
        self._find_ranges_and_symmetry(bounds)

    def __getstate__(self) -> dict[str, Any]:
        """A worker makes copies of the environment for itself."""
        return {name: value for name, value in vars(self).items() if name != "_copies"}

    @cached_property
    def initial_command(self) -> np.ndarray:
        return self.saturation.mean(axis=1)

    @property
    def series(self) -> dict[str, Any]:
        """A trajectory of discrete actions holds the one that was taken, and no scores."""
        found = super().series
        return {name: found[name] for name in (*self.signals, *self.commands[: 1 if self.choices else None])}

    def draw_conditions(self, sampler: Sampler) -> tuple[np.ndarray, ...]:
        """The initial state is the episode's seed, and the one parameter is the strength of the actions."""
        nothing = np.empty((self.samples, 0, sampler.count))
        return (
            sampler.rng.integers(2**20, 2**31, (1, sampler.count)),
            nothing,
            np.ones((1, sampler.count)),
            nothing,
        )

    def for_search(self, scenarios: Scenarios) -> Scenarios:
        """A search learns only what its few episodes show, and settles on the least that just succeeds in them.

        So it gets episodes whose first observations are far apart, and in some of them its actions are weaker.
        """
        seeds = (scenarios.initial + np.arange(_CANDIDATE_STARTS)[:, None]).ravel()
        firsts = TimeLimited(self._first_observations)(
            self.timeout and self.timeout * _CANDIDATE_STARTS, seeds
        )
        firsts, chosen = firsts / np.maximum(firsts.std(axis=0), 1e-300), [0]
        while len(chosen) < self.count:
            distances = cdist(firsts, firsts[chosen]).min(axis=1)
            distances[chosen] = -1
            chosen.append(int(distances.argmax()))
        strengths = np.linspace(_WEAKEST if not self.choices else 1, 1, self.count)
        return scenarios._replace(initial=seeds[None, chosen], parameters=strengths[None])

    def _first_observations(self, seeds: np.ndarray) -> np.ndarray:
        with self._reporting_errors():
            starts = (self._copies[0].reset(seed=int(seed))[0] for seed in seeds)
            return np.nan_to_num(
                [list(_numbers(each, self._observations)) for each in starts], posinf=0, neginf=0
            )

    def baselines(self, evaluator: Evaluator, inputs: Sequence[str], loop: LoopSettings) -> ControllerSearch:
        reaches = np.abs([self.ranges[name] for name in inputs]).max(axis=1)
        return Pid(evaluator, inputs, self.indices(inputs), reaches, loop, "linear")

    def lengths(self, trajectory: Trajectory) -> np.ndarray:
        return episode_steps(trajectory).astype(np.int64)

    def tie_break(self, trajectory: Trajectory) -> float:
        """Many controllers reach a capped return. The one that keeps the observations stillest has most in hand."""
        widths = np.ptp(list(self.ranges.values()), axis=1)
        return 1e-3 * float(np.mean(trajectory.signals.std(axis=0) / widths[:, None]))

    def simulate(self, controller: Controller, scenarios: Scenarios, with_feedback: bool) -> Trajectory:
        """After its end, an episode's observations and actions stay as they were."""
        steps, count = max(len(scenarios.noise) - 1, 0), len(scenarios.weights)
        signals, states = np.empty((steps, len(self.signals), count)), np.zeros((steps, 2, count))
        commands = np.empty((steps, 1 if self.choices else len(self.commands), count))
        for first in range(0, count, _SIDE_BY_SIDE):
            group = np.s_[..., first : first + _SIDE_BY_SIDE]
            chosen = scenarios.take(np.arange(count)[group])
            self._run_episodes(controller, chosen, signals[group], commands[group], states[group])
        longest = int(states[:, _RUNNING].sum(axis=0).max())
        signals, commands, states = signals[:longest], commands[:longest], states[:longest]
        return Trajectory(
            signals, commands, scenarios.targets[:longest], 1.0, self.initial_command, states, signals
        )

    def _run_episodes(
        self,
        controller: Controller,
        scenarios: Scenarios,
        signals: np.ndarray,
        commands: np.ndarray,
        states: np.ndarray,
    ) -> None:
        """Fill the three arrays of a trajectory."""
        law, (steps, _, count), delays = controller.law, signals.shape, scenarios.delays.tolist()
        decide, rest, gain = (
            law_runner(law, count),
            controller.loop.rest[:, None],
            controller.loop.gain * scenarios.parameters,
        )
        is_scaled = bool((gain != 1).any())
        if not steps:
            return
        is_plain = isinstance(self._observations, spaces.Box) and len(self._observations.shape) == 1
        seen, running, noisy = (
            np.empty((count, len(self.signals))),
            list(range(count)),
            scenarios.noise.shape[1],
        )
        actions = [self._chosen(rest.repeat(count, axis=1))]
        with self._reporting_errors():
            while len(self._copies) < count:
                self._new_copy()
            for at, seed in enumerate(scenarios.initial[0].tolist()):
                seen[at] = list(_numbers(self._copies[at].reset(seed=int(seed))[0], self._observations))
            for step in range(steps):
                signals[step] = measured = seen.T
                if noisy:
                    measured = measured.copy()
                    measured[:noisy] += scenarios.noise[step]
                scores = decide(measured)
                actions.append(self._chosen(rest + gain * (scores - rest) if is_scaled else scores))
                for at in tuple(running):
                    action = actions[max(step + 1 - delays[at], 0)][at]
                    observation, reward, terminated, truncated, _ = self._copies[at].step(action)
                    seen[at] = observation if is_plain else list(_numbers(observation, self._observations))
                    states[step, _REWARD, at] = reward
                    if terminated or truncated or step == steps - 1:
                        running.remove(at)
                        states[: step + 1, _RUNNING, at] = 1
                if not running:
                    break
        commands[: len(actions) - 1] = np.reshape(actions[1:], (len(actions) - 1, count, -1)).transpose(
            0, 2, 1
        )
        for at, end in enumerate(states[:, _RUNNING].sum(axis=0).astype(int).tolist()):
            signals[end:, :, at], commands[end:, :, at] = signals[end - 1, :, at], commands[end - 1, :, at]

    def _chosen(self, scores: np.ndarray) -> Any:
        """Each episode's action, from the law's values as (commands, episodes)."""
        if self.choices:
            return (self.choices[0] + (scores[0] > 0 if len(scores) == 1 else scores.argmax(axis=0))).tolist()
        limited = np.minimum(np.maximum(scores.T, self.saturation[:, 0]), self.saturation[:, 1])
        return limited.astype(self._actions.dtype).reshape(-1, *self._actions.shape)

    def _read_actions(self, names: tuple[str, ...] | None) -> list[tuple[float, float]]:
        """Name the commands, and return their ranges."""
        if isinstance(self._actions, spaces.Discrete):
            start, count = int(self._actions.start), int(self._actions.n)
            (name,), self.choices = numbered("action", 1, names, "inputs"), tuple(range(start, start + count))
            self.commands = (name, *(f"{name}_{each}" for each in self.choices[1:] if count > 2))
            return [(-1.0, 1.0)]
        if not (isinstance(self._actions, spaces.Box) and self._actions.is_bounded()):
            raise InputError(
                f"{self.title} has the actions {self._actions}. They must be Discrete, or a bounded Box."
            )
        bounds = list(_bounds(self._actions))
        self.commands = numbered("action", len(bounds), names, "inputs")
        return bounds

    def _find_ranges_and_symmetry(self, bounds: np.ndarray) -> None:
        """A range is the observation's own bounds, or else somewhat more than it moves under random actions."""
        seen, actions, following, rewards = TimeLimited(self._random_transitions)(self.timeout)
        for at in np.flatnonzero((np.abs(bounds) > _UNBOUNDED).any(axis=1) | (bounds[:, 0] == bounds[:, 1])):
            least, most = following[:, at].min(initial=seen[0, at]), following[:, at].max(initial=seen[0, at])
            margin, reach = (most - least) / 2 or 1.0, 1.5 * max(-least, most) or 1.0
            is_signed = least - margin < 0 < most + margin
            bounds[at] = (-reach, reach) if is_signed else (least - margin, most + margin)
        is_signed, has_mirror = bounds.sum(axis=1) == 0, not self.choices and not self.initial_command.any()
        signs = mirror_signs(seen, actions, following - seen, rewards) if has_mirror else None
        if signs is not None and is_signed[signs < 0].all():
            self.symmetric = True
            # An input counts as signed if its range is symmetric about 0, and these keep their signs in the mirror.
            bounds[is_signed & (signs > 0), 1] *= 1.01
        self.ranges = dict(zip(self.signals, map(tuple, bounds.tolist()), strict=True))

    def _random_transitions(self) -> list[np.ndarray]:
        """Observations, actions, next observations and rewards, with a row for each step."""
        rows, environment = [], self._copies[0]
        self._actions.seed(0)

        def numbers(observation: Any) -> list[float]:
            return list(_numbers(observation, self._observations))

        failure = None
        for seed in range(self.count):
            try:
                with self._reporting_errors():
                    seen = numbers(environment.reset(seed=2**31 + seed)[0])
                    for _ in range(self.samples - 1):
                        following, reward, *ends, _ = environment.step(action := self._actions.sample())
                        rows.append((seen, np.ravel(action), seen := numbers(following), reward))
                        if any(ends):
                            break
            except SimulatorError as error:  # An environment may refuse some actions.
                failure = error
        if failure and not rows:
            raise failure
        return [np.nan_to_num(np.array(each, float), posinf=0, neginf=0) for each in zip(*rows, strict=True)]

    @cached_property
    def _copies(self) -> list[Any]:
        return []

    def _new_copy(self) -> Any:
        if isinstance(self._maker, gymnasium.envs.registration.EnvSpec):
            self._copies.append(gymnasium.make(self._maker, disable_env_checker=True, **self._arguments))
        else:
            self._copies.append(self._maker(**self._arguments))
        return self._copies[-1]

    def _reporting_errors(self) -> AbstractContextManager[None]:
        return as_simulator_errors(f"The environment {self.title}")


def _maker(name: str) -> Any:
    """A class or function, or a registered environment's specification. `module:id` imports the module first."""
    module, _, own = name.rpartition(":")
    if module and own.isidentifier() and hasattr(resolve(module), own):
        return resolve(name)
    if module:
        resolve(module)
    return gymnasium.spec(own)


def _bounds(space: Any) -> Iterator[tuple[float, float]]:
    """The least and the greatest value of each number in a space."""
    if isinstance(space, spaces.Box):
        yield from zip(
            *(map(float, each.ravel().astype(str)) for each in (space.low, space.high)), strict=True
        )
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
        yield from zip(np.ravel(space.start), np.ravel(space.start + counts - 1), strict=True)
    elif isinstance(space, spaces.MultiBinary):
        yield from [(0, 1)] * int(np.prod(space.shape))
    elif isinstance(space, spaces.Tuple | spaces.Dict):
        for part in space.values() if isinstance(space, spaces.Dict) else space:
            yield from _bounds(part)
    else:
        raise InputError(f"Rules read numbers, so they cannot take observations of the space {space}.")


def _numbers(observation: Any, space: Any) -> Iterator[float]:
    """An observation's numbers, in the order of `_bounds`."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _numbers(observation[key], part)
    else:
        yield from np.ravel(observation).tolist()
