"""Fair shares of a cluster's CPUs. Ray alone would let the first job keep every CPU until it ends."""

import time
from typing import NamedTuple

_SILENT_SECONDS = 15  # after which a job that has not asked again is taken to have ended


class _Claim(NamedTuple):
    wanted: int  # workers
    held: int
    heard: float  # when the job last asked


class CpuShares:
    """What each job on a cluster wants and holds. One instance lives on the head."""

    def __init__(self) -> None:
        self._claims: dict[str, _Claim] = {}

    def allowed(self, job: str, wanted: int, held: int, cpus: int, queues: bool = False) -> int:
        """How many workers a job may ask for: all that it wants, unless another is short of its share.

        A job that `queues` tasks cannot tell which of them have a CPU. It holds at most what the others leave.
        """
        now = time.monotonic()
        if queues:
            held = min(
                held, max(cpus - sum(each.held for name, each in self._claims.items() if name != job), 0)
            )
        self._claims[job] = _Claim(wanted, held, now)
        self._claims = {
            name: claim
            for name, claim in self._claims.items()
            if claim.wanted and now - claim.heard < _SILENT_SECONDS
        }
        share = max(cpus // max(len(self._claims), 1), 1)
        if held < share:
            return wanted
        short = any(claim.held < min(claim.wanted, share) for claim in self._claims.values())
        return min(wanted, share) if short else wanted
