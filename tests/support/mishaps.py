"""Users' algorithms that go wrong, and a driver that dies in mid-write: `python mishaps.py N ARGUMENT...`."""

import os
import signal
import sys
from pathlib import Path


def nsga2():
    from islands.algorithms.nsga2 import Nsga2

    return Nsga2()


def raises_on_cue():
    def survive(*arguments):
        if Path(os.environ["MISHAP_CUE"]).exists():
            raise ZeroDivisionError("no luck")
        return nsga2().survive(*arguments)

    strategy = nsga2()
    strategy.survive = survive
    return strategy


def dies_on_cue():
    """Kills its process once for each time that the cue is given."""
    try:
        Path(os.environ["MISHAP_CUE"]).unlink()
    except FileNotFoundError:
        return nsga2()
    os.kill(os.getpid(), signal.SIGKILL)


def member_that_crashes_on_seed_1(request):
    from islands.service.studies.member import MemberOutcome

    if request.options["seed"] == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    return MemberOutcome({}, "Its worker lived.", [])


def die_in_write(number):
    """Leave half of the `number`th file on the disk."""
    sync = os.fsync

    def sync_or_die(descriptor):
        nonlocal number
        number -= 1
        if not number:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            os.kill(os.getpid(), signal.SIGKILL)
        sync(descriptor)

    os.fsync = sync_or_die


if __name__ == "__main__":
    from islands.cli import main

    die_in_write(int(sys.argv.pop(1)))
    main()
