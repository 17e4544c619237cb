"""Import, search and memory as a history grows, beside other tools."""

import argparse
import json
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from benchmarks import PROGRAM, embedding, exactness, latency
from benchmarks.corpus import FILTERED_PROJECTS, SESSION_MESSAGES, Corpus
from benchmarks.options import parser_for
from benchmarks.peers.agentsview import Agentsview, agentsview
from benchmarks.peers.mempalace import Mempalace, mempalace
from benchmarks.plot import latency_plot
from benchmarks.rpc import Session
from benchmarks.store import Store, is_degraded, running, search
from benchmarks.stored_vectors import fill_with_synthetic, real_vectors
from benchmarks.transcripts import PROJECTS
from benchmarks.usage import family, megabytes, wait_until_idle
from benchmarks.workspace import Workspace, workspace
from chatmem.host.paths import Paths
from scripts.throwaway import download_cache

_MOST_EMBEDDED = 10_000
_MOST_FOR_PEER = {"mempalace": 10_000, "agentsview": 100_000}
# The size at which needles and a busy daemon are measured.
_MIDDLE = 100_000
_NEEDLES = 800
_IMPORTED_MEANWHILE = 20_000
_EMBEDDING_SAMPLE = 1_000
STEPS = ("import", "needles", "filter", "recall", "latency", "filter_latency", "busy", "embedding")


class _Run:
    """A method for each step. Whatever a step needs is built when it is first asked for."""

    def __init__(self, options: argparse.Namespace, work: Workspace, cache: Path) -> None:
        self._options, self._work, self._cache = options, work, cache
        self._sizes: list[int] = sorted(options.sizes)
        self._middle = min(self._sizes, key=lambda size: abs(size - _MIDDLE))
        self._peers = [
            (name, size)
            for name, most in _MOST_FOR_PEER.items()
            for size in self._sizes
            if getattr(options, name) and size <= most
        ]

    def measure_import(self) -> dict[str, object]:
        costs = {("chatmem", size): self._import(size) for size in self._sizes}
        costs |= {peer: self._import_into_peer(*peer) for peer in self._peers}
        return {
            f"{name} {size}": cost
            | {"per_cpu_second": size / cost["cpu"], "per_second": size / cost["wall"]}
            for (name, size), cost in costs.items()
        }

    def measure_needles(self) -> object:
        count = min(_NEEDLES, self._middle // SESSION_MESSAGES)
        with self._store(self._middle) as store:
            return exactness.first_hits(store, list(map(self._corpus.needle, range(count))))

    def measure_filter(self) -> object:
        with self._store(self._sizes[-1]) as store:
            paths = store.paths
        return exactness.filtered(paths, self._queries["questions"])

    def measure_recall(self) -> object:
        models = Path(Paths("", str(self._cache)).models)
        real = real_vectors(self._options.vectors)
        return exactness.vector_recall(real, self._corpus.questions, models)

    def measure_latency(self) -> object:
        with ExitStack() as resources:
            systems: dict[str, latency.Search] = {}
            stores = {size: resources.enter_context(self._store(size)) for size in self._sizes}
            for size, store in stores.items():
                session = resources.enter_context(store.session())
                systems[f"chatmem {size}"] = partial(_hits, session)
                systems[f"chatmem {size} keyword"] = partial(_hits, session, mode="keyword")
            for name, size in self._peers:
                self._import_into_peer(name, size)
                peer = resources.enter_context(self._peer(name, size))
                session = resources.enter_context(peer.session())
                for mode in peer.modes:
                    systems[f"{name} {size} {mode}"] = partial(peer.search, session, mode=mode)
            found = {
                kind: latency.side_by_side(systems, queries)
                for kind, queries in self._queries.items()
            }
            (self._work.path / "latency.svg").write_text(latency_plot(found), encoding="utf-8")
            memory = {
                f"chatmem {n}": megabytes(family(store.daemon)) for n, store in stores.items()
            }
            return {**found, "megabytes": memory}

    def measure_filter_latency(self) -> object:
        with self._store(self._sizes[-1]) as store, store.session() as session:
            systems: dict[str, latency.Search] = {
                share: partial(_hits, session, project=project)
                for share, project in FILTERED_PROJECTS.items()
            }
            return latency.side_by_side(systems, self._queries["questions"])

    def measure_busy(self) -> object:
        with self._store(self._middle) as store:
            original = store.paths.data
        folder = self._work.empty_folder("busy")
        # cp, because under root the copy has to keep Postgres's owner.
        subprocess.run(["cp", "-a", original, folder / "data"], check=True)
        self._corpus.write(folder, _IMPORTED_MEANWHILE, skipped=self._middle)
        with running(folder / "data", self._cache) as store:
            return latency.while_busy(store, self._queries["questions"], folder / PROJECTS)

    def measure_embedding(self) -> object:
        self._corpus.write(folder := self._work.empty_folder("embedding"), _EMBEDDING_SAMPLE)
        return embedding.throughput(folder / "data", self._cache, folder / PROJECTS)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self._options.data)

    @cached_property
    def _queries(self) -> dict[str, list[str]]:
        needles = map(self._corpus.needle, range(min(self._sizes[0] // SESSION_MESSAGES, 200)))
        names = [needle.text for needle in needles if needle.kind in ("identifier", "path")]
        return {"questions": self._corpus.questions[:100], "identifiers": names}

    def _transcripts(self, size: int) -> Path:
        name = f"transcripts-{size}"
        self._work.once(name, lambda: self._corpus.write(self._work.empty_folder(name), size))
        return self._work.path / name

    def _import(self, size: int) -> Any:
        def capture() -> object:
            transcripts, folder = (
                self._transcripts(size),
                self._work.empty_folder(f"chatmem-{size}"),
            )
            self._work.forget(f"vectors-{size}")
            with running(folder, self._cache, model=False) as store:
                return store.capture(transcripts)

        return self._work.once(f"import-chatmem-{size}", capture)

    @contextmanager
    def _store(self, size: int) -> Iterator[Store]:
        """With all of its vectors, and at rest."""
        data = self._work.path / f"chatmem-{size}"

        def add_vectors() -> object:
            with running(data, self._cache, model=size <= _MOST_EMBEDDED) as store:
                if size <= _MOST_EMBEDDED:
                    return store.chatmem.wait_for_embeddings()
                return fill_with_synthetic(store, real_vectors(self._options.vectors))

        self._import(size)
        self._work.once(f"vectors-{size}", add_vectors)
        with running(data, self._cache) as store:
            if not store.chatmem.wait_for_embeddings():
                raise SystemExit("The benchmark needs the embedding model.")
            store.wait_until_indexed()
            wait_until_idle(store.daemon)
            yield store

    def _peer(self, name: str, size: int) -> AbstractContextManager[Agentsview | Mempalace]:
        venv = getattr(self._options, name).resolve()
        home = self._work.path / f"{name}-{size}"
        return mempalace(venv, home) if name == "mempalace" else agentsview(venv, home)

    def _import_into_peer(self, name: str, size: int) -> Any:
        def load() -> object:
            self._work.empty_folder(f"{name}-{size}")
            with self._peer(name, size) as peer:
                peer.box.link_transcripts(self._transcripts(size))
                return peer.load()

        return self._work.once(f"import-{name}-{size}", load)


def _hits(session: Session, query: str, **options: str) -> Any:
    if is_degraded(reply := search(session, query, **options)):
        raise SystemExit(f"Search was not at its best: {reply['notice']}")
    return reply["hits"]


def _print(title: str, found: dict[str, Any]) -> None:
    if all(isinstance(value, dict) for value in found.values()):
        for name, inner in found.items():
            _print(f"{title}, {name}", inner)
    else:
        rounded = json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 3))
        print(f"{title}: " + ", ".join(f"{name} {value}" for name, value in rounded.items()))


def main() -> None:
    parser = parser_for("scale", __doc__)
    parser.add_argument(
        "--vectors", type=Path, required=True, help="the cache that benchmarks.quality fills"
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--steps", choices=STEPS, nargs="+", default=STEPS)
    for name in _MOST_FOR_PEER:
        parser.add_argument(f"--{name}", type=Path, metavar="VENV", help="where it is installed")
    options = parser.parse_args()
    if any(size < 1_000 or size % SESSION_MESSAGES for size in options.sizes):
        parser.error(f"a size must be at least 1000, and a multiple of {SESSION_MESSAGES}")
    if not options.vectors.is_file():
        parser.error(f"{options.vectors} is not a file")
    with download_cache(PROGRAM) as cache, workspace(options.keep) as work:
        run = _Run(options, work, cache)
        for step in options.steps:
            _print(step, work.save(step, getattr(run, f"measure_{step}")()))


if __name__ == "__main__":
    main()
