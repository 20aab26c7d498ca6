"""Fuzzy controllers against their baselines, and the speed of the closed loop. Both fill tables in docs/control.md.

python benchmarks/control.py quality [--seed N]
python benchmarks/control.py speed --peers PYTHON

PYTHON is the interpreter of an environment with `pyfuzzylite scikit-fuzzy scipy networkx packaging`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import control_peers
import moocore
import numpy as np
import polars as pl
from measuring import measured
from pages import markdown, publish

import fuzzycore
from fuzzycore.tasks.control.plants import PLANTS
from fuzzycore.tasks.control.problem import ControlProblem
from fuzzycore.tasks.control.sampling import Sampler
from islands.service.job import make_job


def compared(plant, seed):
    with tempfile.TemporaryDirectory() as out:
        command = ["-m", "islands", "control", plant, "--seed", seed, "--workers", 1, "--out", out]
        seconds, megabytes, _ = measured([sys.executable, *command])
        front, baselines = (pl.read_csv(f"{out}/{name}.csv") for name in ("front", "baselines"))
    ours, theirs = (each.select("error", "effort").to_numpy() for each in (front, baselines))
    corner = 1.1 * np.vstack([ours, theirs]).max(axis=0)
    volumes = (f"{moocore.hypervolume(each / corner, ref=1.0):.4f}" for each in (ours, theirs))
    best = theirs[np.lexsort(theirs.T[::-1])[0]]
    # Of those that are no worse in either, the one that gains most. Failing that, the most accurate.
    matches = np.flatnonzero((ours <= best).all(axis=1))
    gains = np.where(best > 0, 1 - ours / np.maximum(best, 1e-300), 0).max(axis=1)
    at = int(matches[gains[matches].argmax()] if len(matches) else np.lexsort(ours.T[::-1])[0])
    pairs = (f"{error:.4g}, {effort:.4g}" for error, effort in (best, ours[at]))
    gain = f"{gains[at]:.0%}" if len(matches) else "not matched"
    return [plant, *volumes, *pairs, front["rules"][at], gain, f"{seconds:.0f}", megabytes]


def quality(seed):
    with tempfile.TemporaryDirectory() as out:
        for plant in PLANTS:  # so that no search that is timed has to compile
            command = [
                "control",
                plant,
                "--epochs",
                1,
                "--islands",
                1,
                "--workers",
                1,
                "--out",
                f"{out}/{plant}",
            ]
            measured([sys.executable, "-m", "islands", *command])
    header = [
        "plant",
        "hypervolume: ours",
        "baselines",
        "most accurate baseline",
        "ours",
        "rules",
        "gain",
        "s",
        "MB",
    ]
    publish("control quality", markdown(header, [compared(plant, seed) for plant in PLANTS]))


def controller():
    words = control_peers.WORDS
    system = fuzzycore.System().input("error", (-1, 1), words).input("integral", (-1, 1), words)
    system = system.output("voltage", (-24, 24), words, resolution=97)
    for error, integral, voltage in control_peers.TABLE:
        system = system.rule(f"IF error is {error} AND integral is {integral} THEN voltage is {voltage}")
    return system.model()


def speed(peers):
    model, problem, rows = controller(), ControlProblem(make_job({"plant": "dc-motor"}).task_options), []
    for count in (1, 16):
        scenarios = problem.plant.draw(Sampler(count, 0))
        respond = partial(problem.respond, model, scenarios)
        speeds, ours = respond().signals[:, 0], min(timeit.repeat(respond, number=1, repeat=50))
        with tempfile.TemporaryDirectory() as folder:
            Path(system := f"{folder}/controller.fll").write_text(model.export("fll"))
            np.savez(arrays := f"{folder}/scenarios.npz", **scenarios._asdict())
            found = json.loads(subprocess.check_output([peers, control_peers.__file__, system, arrays]))
        for peer, (theirs, wanted) in found.items():
            rates = (f"{speeds.size / seconds:,.0f}" for seconds in (ours, theirs))
            rows.append(
                [count, peer, *rates, f"{theirs / ours:,.0f}", f"{np.abs(speeds - wanted).max():.0e}"]
            )
    header = ["scenarios at once", "peer", "our steps a second", "its", "ratio", "largest difference, rad/s"]
    publish("control speed", markdown(header, rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("quality").add_argument("--seed", type=int, default=0)
    parts.add_parser("speed").add_argument("--peers", required=True)
    given = parser.parse_args()
    quality(given.seed) if given.part == "quality" else speed(given.peers)
