"""Proof that nothing was written."""


def snapshot(folder):
    """The modification time of everything under `folder`, and each file's bytes."""
    paths = (folder, *folder.rglob("*"))
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paths}
