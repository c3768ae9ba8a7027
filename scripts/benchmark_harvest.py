"""Time `harvest` on made-up tables of growing size. Run it with .venv/bin/python."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (25_000, 50_000, 100_000, 200_000)
TARGET_ROWS, TARGET_S = 100_000, 10
LABELS = ("benign", "benign", "negative", "3+3", "3 + 4 = 7", "Gleason 7 (4+3)", "8", "4+5", "ASAP", "")


def make_archive(folder: Path, rows: int) -> None:
    rng = random.Random(0)
    (folder / "scans").mkdir()
    with (folder / "labels.csv").open("w") as table:
        table.write("Slide;Patient;Hospital;Gleason\n")
        for row in range(rows):
            (batch := folder / "scans" / str(row // 1000)).mkdir(exist_ok=True)
            (batch / f"B{row:07}.svs").touch()
            table.write(f"B{row:07};P{row // 10:06};Site {row // 10 % 3};{rng.choice(LABELS)}\n")


def harvest_seconds(folder: Path) -> float:
    command = ["harvest", "--labels", "labels.csv", "--slides", "scans", "--out", "manifest.csv"]
    started = time.perf_counter()
    subprocess.run(
        [Path(sys.executable).with_name("yaaggs-omero"), *command], cwd=folder, check=True, stdout=subprocess.DEVNULL
    )
    return time.perf_counter() - started


def main() -> None:
    print(f"{'rows':>8} {'first, s':>9} {'again, s':>9} {'peak, MB':>9}")
    seconds = {}
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as name:
            make_archive(Path(name), rows)
            seconds[rows], again = harvest_seconds(Path(name)), harvest_seconds(Path(name))
        peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
        print(f"{rows:8,} {seconds[rows]:9.1f} {again:9.1f} {peak_mb:9.0f}")
    if seconds[TARGET_ROWS] >= TARGET_S:
        sys.exit(f"{TARGET_ROWS:,} rows took more than {TARGET_S} s.")


if __name__ == "__main__":
    main()
