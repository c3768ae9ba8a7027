"""Create an environment from conda-forge: FOLDER [PACKAGE]...

By default it holds Python and what pip cannot supply: omero-py needs Ice 3.6, which has no wheel.
"""

import asyncio
import sys
from pathlib import Path

import rattler

PACKAGES = ["python=3.11", "pip", "zeroc-ice=3.6.5"]


async def create(prefix: Path, names: list[str]) -> None:
    packages = await rattler.solve(["conda-forge"], names, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]).resolve(), sys.argv[2:] or PACKAGES))
