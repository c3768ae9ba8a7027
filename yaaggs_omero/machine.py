"""What this machine lets us use."""

DEVICE_PATTERN = r"^(auto|cpu|cuda(:\d+)?)$"


def usable_cores() -> int:
    """Return the number of cores within a container's CPU limit and this process's affinity."""
    import joblib  # slow to import, and `status` never needs it

    return joblib.cpu_count()
