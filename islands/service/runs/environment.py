"""Time limits that a platform such as Kubernetes gives a job through environment variables."""

import math
import os

from fuzzycore.errors import InputError


def seconds_to_deadline() -> float:
    """How long after its start a run must stop searching, to have its front written before it is killed."""
    return _seconds("ISLANDS_DEADLINE_SECONDS", math.inf)


def seconds_for_scrape() -> float:
    """How long a failed job waits before it exits, so that Prometheus sees it before the cluster is removed."""
    return _seconds("ISLANDS_SCRAPE_WAIT_SECONDS", 0)


def _seconds(name: str, default: float) -> float:
    text = os.environ.get(name, "").strip()
    if text and not text.isdecimal():
        raise InputError(f"{name} is a whole number of seconds, not {text!r}.")
    return int(text) if text else default
