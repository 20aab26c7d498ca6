"""Every task, kind, method, reader and export through each interface, at two sizes, beside a rival or a baseline.

    python benchmarks/everything.py [--local] [NAME ...]

With names, it times only those and publishes nothing. With --local it starts no Ray. Otherwise it starts the
tests' cluster, which needs a network that has only loopback, as in .ci/run.
"""

import argparse
import json
import logging
import os
import sys
import tempfile
from contextlib import chdir, nullcontext
from pathlib import Path

import workloads
from measuring import measured
from pages import markdown, publish
from workloads import LEARNERS, SIZES, TASKS, USES, WORKLOADS

ROOT = Path(__file__).parent.parent.resolve()
sys.path += [str(ROOT / "tests" / folder) for folder in ("runs", "service")]
ISLANDS = [sys.executable, "-m", "islands"]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value)


def job_file(workload, size):
    Path("job.toml").write_text(
        "".join(f"{key} = {toml(each)}\n" for key, each in workload.job(size).items())
    )
    return "job.toml"


def in_python(name, whose):
    return [
        float(word) for word in measured([sys.executable, workloads.__file__, name, whose])[2].split()[-2:]
    ]


def timings(name, cluster):
    """Seconds at each size by interface, and the command's peak memory. Ray runs learners at the larger size only."""
    workload, found = WORKLOADS[name], {}
    if workload.call:
        found["Python"] = in_python(name, "ours")
    if workload.rival_call:
        found["rival"] = in_python(name, "rival")

    def run(size, workers):
        return ["run", job_file(workload, size), "--out", "run", "--overwrite", "--workers", workers]

    commands = (workload.command(size) if workload.command else run(size, 1) for size in SIZES)
    found["command"], found["MB"], _ = zip(*(measured([*ISLANDS, *each]) for each in commands), strict=True)
    if workload.job and cluster:
        sizes, submit = SIZES[name in LEARNERS :], [*ISLANDS, "submit", "--follow", "--address", cluster.url]
        found["local Ray"] = [measured([*ISLANDS, *run(size, 2)])[0] for size in sizes]
        found["submitted"] = [
            measured([*submit, job_file(workload, size)], os.environ | cluster.environment)[0]
            for size in sizes
        ]
    return found


def against_rival(name, found):
    """Our time over the rival's at each size. Where there is a Python call, by that."""
    workload, own = WORKLOADS[name], found[name]
    interface = "Python" if workload.call else "command"
    theirs = own.get("rival") or found.get(workload.rival, {}).get(interface)
    return [ours / other for ours, other in zip(own[interface], theirs, strict=True)] if theirs else []


def pair(numbers):
    return " / ".join(f"{number:.0f}" if number >= 100 else f"{number:.2g}" for number in numbers)


def table(names, found):
    shown = [
        each for each in ("Python", "command", "local Ray", "submitted", "MB") if each in found[names[0]]
    ]
    rows = [
        [
            name,
            *(pair(found[name].get(each, [])) for each in shown),
            WORKLOADS[name].rival,
            pair(against_rival(name, found)),
        ]
        for name in names
    ]
    return markdown(["", *shown, "beside", "our time over its"], rows)


def gaps(found):
    """What stands worst against a rival from outside, and what grows most from one size to the other."""
    behind = {name: max(against_rival(name, found)) for name, own in found.items() if "rival" in own}
    growth = {name: own["Python"][1] / own["Python"][0] for name, own in found.items() if "Python" in own}
    lists = (sorted(each.items(), key=lambda entry: -entry[1])[:5] for each in (behind, growth))
    worst, steepest = (", ".join(f"{name} {pair([ratio])}" for name, ratio in each) for each in lists)
    return (
        f"The greatest times over a rival's: {worst}. The greatest growth at ten times the size: {steepest}."
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", choices=[[], *WORKLOADS], metavar="NAME")
    parser.add_argument("--local", action="store_true")
    options, found = parser.parse_args(), {}
    logging.disable(logging.WARNING)
    from ray_cluster import ray_cluster

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        workloads.write_inputs()
        with nullcontext() if options.local else ray_cluster({}) as cluster:
            for name in options.names or WORKLOADS:
                found[name] = timings(name, cluster)
                print(table([name], found).splitlines()[-1], file=sys.stderr)
    if not options.names:
        for section, names in {"tasks": TASKS, "learners": LEARNERS, "uses": USES}.items():
            publish(f"every-{section}", table(list(names), found))
        publish("gaps", gaps(found))


if __name__ == "__main__":
    main()
