"""Install programs that CI needs: python -m scripts.conda_forge PREFIX PACKAGE..."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def _install(prefix: str, wanted: list[str]) -> None:
    records = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(records, os.path.abspath(prefix), show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], sys.argv[2:]))
    os._exit(0)  # Without waiting on rattler's threads, which can crash as they end.
