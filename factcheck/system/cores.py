"""How many cores this process may use."""


def usable_cores() -> int:
    """Count the cores, within any affinity mask and any container's CPU limit."""
    from joblib import cpu_count

    return int(cpu_count())
