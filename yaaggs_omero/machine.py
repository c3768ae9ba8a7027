"""What this machine lets us use."""

import joblib


def usable_cores() -> int:
    """Within a container's CPU limit and the process's affinity, which the plain count of cores ignores."""
    return joblib.cpu_count()
