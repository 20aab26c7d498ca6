"""Kills actors, nodes and the driver of a search, and compares its front with an undisturbed one.

    python benchmarks/faults.py [KILLS] [SEED]

It starts a Ray cluster on loopback, needs the `test` extra, and takes some minutes.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / "tests" / name) for name in ("runs", "service")]

from fault_run import KINDS, fault_run
from ray_cluster import ray_cluster


def main(count: int = 50, seed: int = 0) -> None:
    rng, began = random.Random(seed), time.monotonic()
    kills = rng.choices(KINDS, weights=(4, 2, 2, 2), k=count)
    with ray_cluster({}) as cluster, tempfile.TemporaryDirectory() as folder:
        metrics, equal = fault_run(cluster, kills, rng, Path(folder))
    figures = {f"kills: {kind}": kills.count(kind) for kind in KINDS} | {
        "epochs": len(metrics["epochs"]),
        "restarts of islands": sum(island["restarts"] for island in metrics["islands"]),
        "seconds": round(time.monotonic() - began),
        "front and models equal": "yes" if equal else "NO",
    }
    print("| | |\n|---|---|", *(f"| {name} | {value} |" for name, value in figures.items()), sep="\n")
    sys.exit(not equal)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
