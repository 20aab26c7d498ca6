"""Fills the table of studies in docs/benchmarks.md: python benchmarks/studies.py [--fits 100] [--repeats 3]

The same small fits run as a plain loop of `run_job` in one process, as a study with one worker, and as a study with
two. Each is a whole command, start-up included, and the median counts.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from pages import markdown, publish
from sklearn.datasets import load_wine

LOOP = """
import gc, os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(100_000)
from islands import Job, run_job
for seed in range(int(sys.argv[1])):
    for fold in range(5):
        job = Job(table="wine.csv", target="target", seed=seed, test_fold=fold, workers=1)
        run_job(job, f"{sys.argv[2]}/{seed}-{fold}")
"""
STUDY = 'table = "wine.csv"\ntarget = "target"\n[sweep]\nseed = {}\ntest_fold = [0, 1, 2, 3, 4]\n'


def seconds(arguments, folder):
    """Wall and CPU seconds of Python with these arguments, and then a new folder for its results."""
    began, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, *map(str, arguments), tempfile.mkdtemp(dir=folder)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def measure(seeds, repeats, folder):
    load_wine(as_frame=True).frame.to_csv(folder / "wine.csv", index=False)
    (folder / "study.toml").write_text(STUDY.format(list(range(seeds))))
    study = ["-m", "islands", "run", "study.toml", "--workers"]
    commands = {
        "a loop of `run_job`": ["-c", LOOP, seeds],
        "a study, one worker": [*study, 1, "--out"],
        "a study, two workers": [*study, 2, "--out"],
    }
    seconds(["-c", LOOP, 1], folder)  # compiles the kernels
    times = np.median([[seconds(each, folder) for each in commands.values()] for _ in range(repeats)], axis=0)
    rows = [
        [name, f"{wall:.1f}", f"{cpu:.1f}", f"{cpu / times[0, 1]:.2f}", f"{times[1, 0] / wall:.2f}"]
        for name, (wall, cpu) in zip(commands, times, strict=True)
    ]
    header = ["wall s", "CPU s", "CPU over the loop's", "speed over one worker's"]
    return markdown([f"{5 * seeds} fits of wine as", *header], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        publish("studies", measure(given.fits // 5, given.repeats, Path(scratch)))
