"""Check that a change leaves every result as it was, byte for byte.

    python benchmarks/same_fronts.py FOLDER

The first call runs seeded jobs of every task, kind and named method, and records their fronts and models in FOLDER.
Later calls run them again and name the jobs whose results differ. Rounding differs between kinds of CPU, so a
record is good for one machine only.
"""

import json
import logging
import sys
import tempfile
from pathlib import Path

from islands import Job, run_job

RELEASED = Path(__file__).parents[1] / "tests" / "released" / "0.1.0"
KINDS = ("singleton", "mamdani", "tsk", "scatter", "type2")
METHODS = ("wang-mendel", "anfis", "subtractive-clustering", "thrift", "mogul", "imofm")
CLASS_METHODS = ("chi", "gccl", "fh-gbml", "slave", "farc-hd")
SEARCHING = ("thrift", "mogul", "imofm", *CLASS_METHODS[1:])


def jobs():
    """Those of the stored runs, and two of them again with each kind and method."""
    found = {
        run.name: json.loads((run / "job.json").read_bytes())["given"]
        for run in sorted(RELEASED.glob("runs/*"))
    }
    for job in found.values():
        job |= {
            key: str(RELEASED / job[key].removeprefix("file://")) for key in ("table", "model") if key in job
        }
        job |= {"workers": 1} | ({"epochs": 3} if job.get("epochs") else {})
    numbers, classes = (
        {key: found[name][key] for key in ("table", "target", "exclude")} | {"folds": 1, "workers": 1}
        for name in ("regression", "cross-validation")
    )
    found |= {kind: numbers | {"kind": kind, "epochs": 2} for kind in KINDS}
    found["winner"] = classes | {"kind": "winner", "epochs": 2}
    numbers = {key: found["method"][key] for key in ("table", "target", "workers")}
    for method in (*METHODS, *CLASS_METHODS):
        budget = {"epochs": 2, "generations": 3} if method in SEARCHING else {}
        found[method] = (classes if method in CLASS_METHODS else numbers) | {"method": method} | budget
    return found


def results(options):
    with tempfile.TemporaryDirectory() as folder:
        run_job(Job(**options), folder)
        files = [Path(folder, "front.csv"), *sorted(Path(folder).glob("models/*"))]
        return b"".join(file.read_bytes() for file in files)


def main():
    logging.disable(logging.WARNING)
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    changed = []
    for name, options in jobs().items():
        now, record = results(options), folder / name
        if not record.exists():
            record.write_bytes(now)
        elif record.read_bytes() != now:
            changed.append(name)
    sys.exit(f"These results have changed: {', '.join(changed)}." if changed else 0)


if __name__ == "__main__":
    main()
