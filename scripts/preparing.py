"""Run by the installed Python: fetch Postgres and the model, and compile chatmem, all at once.

A first command would do the same, one after the other.
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

# Loading a module writes its byte code, and that of the libraries which it uses.
_COMPILE = """
import chatmem, contextlib, importlib, pkgutil
for module in pkgutil.walk_packages(chatmem.__path__, "chatmem."):
    with contextlib.suppress(Exception):  # It is for another platform.
        importlib.import_module(module.name)
"""


def _report(doing: str, done: int, total: int, is_download: bool = False) -> None:
    amount = f": {done / 1e6:.0f} of {total / 1e6:.0f} MB" if total else ""
    print(doing + amount, flush=True)


def _fetch_postgres(cache: Path) -> None:
    from chatmem.host.postgres.account import postgres_account
    from chatmem.host.postgres.cluster import NEW_CLUSTER_MAJOR
    from chatmem.host.postgres.programs import ensure_runtime

    ensure_runtime(cache, NEW_CLUSTER_MAJOR, postgres_account(cache / "no cluster"), _report)


def _fetch_model(cache: Path) -> None:
    from chatmem.host.postgres.account import make_reachable
    from chatmem.index.model_files import ModelFiles
    from chatmem.records.errors import Unavailable

    make_reachable(cache)
    # The daemon tries again, and meanwhile searches by words.
    with suppress(Unavailable):
        ModelFiles(cache / "models").download()


def main(cache: Path) -> None:
    with subprocess.Popen([sys.executable, "-P", "-c", _COMPILE]), ThreadPoolExecutor() as pool:
        from chatmem.records.errors import Unavailable

        model = pool.submit(_fetch_model, cache)
        try:
            _fetch_postgres(cache)
        except Unavailable as error:
            raise SystemExit(f"chatmem: {error}") from None
        print("Downloading the embedding model", flush=True)
        model.result()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
