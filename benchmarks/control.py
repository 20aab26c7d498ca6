"""Fuzzy controllers against their baselines, and the speed of the closed loop.

python benchmarks/control.py quality [PLANT ...] [--seed N]
python benchmarks/control.py speed
"""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
import time
from itertools import product

import moocore
import numpy as np
from scipy.linalg import expm

import fuzzycore
from fuzzycore.control.bench import Bench
from fuzzycore.control.plants import PLANTS
from islands.job import make_job
from islands.runs.running import run_job

WORDS = ["negative", "zero", "positive"]


def points(rows):
    return np.array([[float(row["error"]), float(row["effort"])] for row in rows])


def quality(plants, seed):
    print(
        "| plant | hypervolume: ours | baselines | most accurate baseline | ours, at most 9 rules | rules | gain |"
    )
    print("|---|---|---|---|---|---|---|")
    for plant in plants:
        with tempfile.TemporaryDirectory() as out:
            front, _ = run_job(make_job({"plant": plant, "seed": seed, "workers": 1}), out)
        ours, theirs = points(front.rows), points(csv.DictReader(io.StringIO(front.files["baselines.csv"])))
        corner = 1.1 * np.vstack([ours, theirs]).max(axis=0)
        volumes = " | ".join(f"{moocore.hypervolume(each / corner, ref=1.0):.4f}" for each in (ours, theirs))
        best = theirs[np.lexsort(theirs.T[::-1])[0]]
        # Of those that are no worse in either, the one that gains most. Failing that, the most accurate.
        matches = np.flatnonzero((ours <= best).all(axis=1))
        gains = np.where(best > 0, 1 - ours / np.maximum(best, 1e-300), 0).max(axis=1)
        at = matches[gains[matches].argmax()] if len(matches) else ours[:, 0].argmin()
        pairs = " | ".join(f"{error:.4g}, {effort:.4g}" for error, effort in (best, ours[at]))
        gain = f"{gains[at]:.0%}" if len(matches) else "not matched"
        print(f"| {plant} | {volumes} | {pairs} | {front.rows[at]['rules']} | {gain} |", flush=True)


def table():
    """The usual nine rules of a fuzzy PI controller."""
    return [(WORDS[a], WORDS[b], WORDS[np.sign(a + b - 2) + 1]) for a, b in product(range(3), repeat=2)]


def our_controller():
    system = fuzzycore.System().input("error", (-1, 1), WORDS).input("integral", (-1, 1), WORDS)
    system = system.output("voltage", (-24, 24), WORDS, resolution=97)
    for error, integral, voltage in table():
        system = system.rule(f"IF error is {error} AND integral is {integral} THEN voltage is {voltage}")
    return system.model()


def their_controller():
    from skfuzzy import control

    error, integral = (control.Antecedent(np.linspace(-1, 1, 3), name) for name in ("error", "integral"))
    voltage = control.Consequent(np.linspace(-24, 24, 97), "voltage")
    for variable in (error, integral, voltage):
        variable.automf(names=WORDS)
    rules = [control.Rule(error[a] & integral[b], voltage[c]) for a, b, c in table()]
    return control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)


def their_loop(controller, scenarios):
    """The first scenario, with the motor stepped by its exact discrete form."""
    advance = expm(0.01 * np.vstack([scenarios.parameters[:8, 0].reshape(2, 4), np.zeros((2, 4))]))[:2]
    state, integral, speeds = np.zeros(2), 0.0, []
    for load, noise in zip(scenarios.outside[:, 0, 0], scenarios.noise[:, 0, 0], strict=True):
        error = scenarios.targets[0, 0] - state[0] - noise
        integral += 0.01 * error
        controller.inputs({"error": error, "integral": integral})
        controller.compute()
        speeds.append(state[0])
        state = advance @ [*state, controller.output["voltage"], load]
    return np.array(speeds)


def fastest(work, repeats):
    result, seconds = work(), []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return result, min(seconds)


def speed():
    model, peer = our_controller(), their_controller()
    print(
        "| loop | steps a second | against scikit-fuzzy | largest difference in speed, rad/s |\n|---|---|---|---|"
    )
    for count in (1, 16):
        bench = Bench(make_job({"plant": "dc-motor", "scenarios": {"count": count}}))
        wanted, theirs = fastest(lambda bench=bench: their_loop(peer, bench.training), 2)
        trace, ours = fastest(lambda bench=bench: bench.respond(model, bench.training), 20)
        gap = np.abs(trace.signals[:, 0, 0] - wanted).max()
        if count == 1:
            print(f"| scikit-fuzzy | {len(wanted) / theirs:,.0f} | 1 | |")
        print(
            f"| ours, {count} at once | {count * len(wanted) / ours:,.0f} | {count * theirs / ours:,.0f} | {gap:.1g} |"
        )
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        command = [sys.executable, "-m", "islands", "control", "dc-motor", "--workers", "1", "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        print(f"\n`islands control dc-motor --workers 1` took {time.perf_counter() - began:.1f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["quality", "speed"])
    parser.add_argument("plants", nargs="*", default=list(PLANTS))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    quality(given.plants, given.seed) if given.part == "quality" else speed()
