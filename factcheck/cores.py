"""How many cores this process may use."""


def usable_cores() -> int:
    """Count physical cores, or fewer under an affinity mask or a container's CPU limit."""
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=True))
