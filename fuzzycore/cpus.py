"""How many CPUs this process may use."""


def usable_cpus() -> int:
    """joblib heeds a container's quota and the process's affinity, which the count of cores does not show."""
    import joblib

    return joblib.cpu_count()
