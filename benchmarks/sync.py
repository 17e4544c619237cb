"""Joining a vault beside an import of the same messages, and the requests of an idle sync."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks import PROGRAM
from benchmarks.corpus import Corpus
from benchmarks.options import parser_for
from benchmarks.store import Store, running
from benchmarks.transcripts import PROJECTS
from benchmarks.usage import cost_of, wait_until_idle
from benchmarks.workspace import Workspace, workspace
from scripts.throwaway import download_cache

_SECRET = "benchmark"
_ENVIRONMENT = dict.fromkeys(
    ("CHATMEM_SYNC_PASSPHRASE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), f"{_SECRET}-secret"
)


@contextmanager
def _bucket(rclone: str, folder: Path) -> Iterator[tuple[str, Path]]:
    """Its endpoint, and the log in which the server lists each request."""
    (folder / "s3/bucket").mkdir(parents=True)
    keys = f"{_SECRET}-secret,{_SECRET}-secret"
    command = [rclone, "serve", "s3", str(folder / "s3"), "--addr=127.0.0.1:0", "-vv"]
    command += [f"--auth-key={keys}", f"--log-file={(log := folder / 'requests.log')}"]
    with subprocess.Popen(command, env={"HOME": str(folder)}) as server:
        try:
            wait_until_idle(server.pid)
            [listener] = psutil.Process(server.pid).net_connections()
            yield f"http://127.0.0.1:{listener.laddr[1]}", log
        finally:
            server.terminate()


def _cost(store: Store, *command: str | Path) -> dict[str, float]:
    """Until words find every message."""

    def work() -> None:
        store.run(*command)
        store.wait_until_indexed()

    assert store.chatmem.env
    store.chatmem.env.update(_ENVIRONMENT)
    return cost_of(work, store.daemon)


def _requests(store: Store, log: Path) -> Counter[str]:
    start = log.stat().st_size
    store.run("sync", "now")
    lines = log.read_bytes()[start:].decode().splitlines()
    said = (line.partition("serve s3: ")[2].split() for line in lines)
    return Counter(" ".join(words[:2]) for words in said if words and words[0].isupper())


def _measure(corpus: Corpus, size: int, work: Workspace, cache: Path, rclone: str) -> object:
    corpus.write(folder := work.empty_folder(f"sync-{size}"), size)
    found: dict[str, object] = {}
    with _bucket(rclone, folder) as (endpoint, log):
        places = {
            "folder": [str(folder / "vault")],
            "bucket": ["s3://bucket/v", "--endpoint", endpoint],
        }
        with running(folder / "first", cache, model=False) as store:
            found["import"] = _cost(store, "import", folder / PROJECTS)
            store.run("export", "-o", archive := folder / "archive.jsonl")
            for name, place in places.items():
                found[f"init {name}"] = _cost(store, "sync", "init", *place)
                store.run("sync", "disconnect")
        with running(folder / "archive", cache, model=False) as store:
            found["import archive"] = _cost(store, "import", archive)
        for name, place in places.items():
            with running(folder / f"joined-{name}", cache, model=False) as store:
                found[f"join {name}"] = _cost(store, "sync", "join", *place)
                store.run("export", "-o", joined := folder / "joined.jsonl")
                if joined.read_bytes() != archive.read_bytes():
                    raise SystemExit("The machine that joined has another archive.")
                if name == "bucket":
                    found["requests with nothing new"] = _requests(store, log)
    files = [path.stat().st_size for path in (folder / "vault").rglob("*") if path.is_file()]
    return found | {"files": len(files), "bytes": sum(files), "archive": archive.stat().st_size}


def main() -> None:
    parser = parser_for("sync", __doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--rclone", default="rclone", help="the program that serves S3")
    options = parser.parse_args()
    corpus = Corpus(options.data)
    with workspace(options.keep) as work, download_cache(PROGRAM) as cache:
        found = {n: _measure(corpus, n, work, cache, options.rclone) for n in options.sizes}
    print(json.dumps(found, indent=1))


if __name__ == "__main__":
    main()
