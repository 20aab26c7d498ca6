"""One search through a series of kills, beside the same search left in peace."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
from running_support import MISHAPS, islands, results, until, write_table

from islands import RunFolder

KINDS = ("actor", "node", "driver", "driver in mid-write")


def fault_run(cluster, kills, rng, folder):
    """The run's final metrics, and whether its front and models equal those of the undisturbed search."""
    out, environment = folder / "run", os.environ | cluster.environment
    fit = ["fit", write_table(folder / "table.csv", rows=3000), "--target", "y"]

    def start(fatal_write=0):
        """The same command each time, as a retried job would give it."""
        command = [sys.executable, MISHAPS, fatal_write, *fit, "--out", out, "--epochs", 10**6]
        placement = ["--address", cluster.address, "--workers", 2]
        with (folder / "log").open("a") as log:
            return subprocess.Popen(map(str, command + placement), env=environment, stdout=log, stderr=log)

    def saved():
        return max((int(path.stem) for path in out.glob("checkpoints/*.msgpack")), default=0)

    def advance():
        goal = saved() + rng.randint(1, 4)
        until(lambda: saved() >= goal or driver.poll() is not None, 180)
        assert driver.poll() is None, (folder / "log").read_text()

    driver = start()
    try:
        for kind in kills:
            if kind == "driver in mid-write":
                driver.kill()
                driver.wait()
                # The first write is that of the job, and the others are checkpoints.
                assert start(fatal_write=rng.randint(1, 4)).wait(180) == -signal.SIGKILL
                driver = start()
                continue
            advance()
            if kind == "actor":
                victim = rng.choice(until(cluster.actors))
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
            elif kind == "node":
                cluster.kill_node(rng.randrange(2))
                cluster.add_node()
            else:
                driver.kill()
                driver.wait()
                driver = start()
        advance()
        driver.terminate()
        assert driver.wait(120) == 130, (folder / "log").read_text()
    finally:
        driver.kill()
    epochs = saved() + 2
    for command in (["resume", out], [*fit, "--out", folder / "calm"]):
        done = islands(*command, "--epochs", epochs, "--workers", 1)
        assert done.returncode == 0, done.stderr
    return RunFolder(out).metrics(), results(out) == results(folder / "calm")
