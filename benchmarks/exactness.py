"""Whether a large history still gives the answers that an exhaustive search would."""

import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch
from uuid import UUID

import numpy as np

from benchmarks.corpus import RARE_PROJECT, Needle
from benchmarks.store import Store, search
from chatmem.host.paths import Paths
from chatmem.host.postgres import EmbeddedPostgres
from chatmem.host.settings import Settings
from chatmem.memory.memory import Memory
from chatmem.records.requests import SearchRequest
from chatmem.search.model import Model
from chatmem.search.model_files import ModelFiles
from chatmem.search.passages import START_BITS, Floats
from chatmem.search.vector_index import VectorIndex
from chatmem.store.database import Database

_TOP = 10
_LIMITS: dict[str, tuple[str, ...]] = {
    "chatmem.search.candidates": ("_SEEDS", "_SEEDS_IN_PERIOD", "_BY_WORDS", "_BY_MEANING"),
    "chatmem.search.vector_index": ("_RESCORED",),
}
# Far more passages than the rare project has.
_UNLIMITED: Any = 20_000


def first_hits(store: Store, needles: list[Needle]) -> dict[str, list[int]]:
    """For each kind and place: how many were the first hit, and of how many."""
    tallies: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    with store.session() as session:
        for needle in needles:
            hits = search(session, needle.text)["hits"]
            tally = tallies[
                f"{needle.kind} in {'tool output' if needle.in_tool_output else 'a reply'}"
            ]
            tally[0] += bool(hits) and needle.text in hits[0]["snippet"]
            tally[1] += 1
    return dict(sorted(tallies.items()))


def filtered(paths: Paths, queries: list[str]) -> dict[str, float]:
    """Searches of the rare project, against the same with no limit on any list of candidates."""
    requests = [
        SearchRequest.parse({"query": query, "project": RARE_PROJECT, "per_conversation": each})
        for query in queries
        for each in (1, _TOP)
    ]
    with ExitStack() as opened:
        opened.callback((postgres := EmbeddedPostgres(paths, lambda *_: None)).stop)
        database = opened.enter_context(closing(Database(postgres.ensure_running)))
        memory = opened.enter_context(closing(Memory(database, paths, Settings())))

        def top_tens() -> list[list[UUID]]:
            return [[hit.message_id for hit in memory.search(each).hits] for each in requests]

        usual = top_tens()
        for module, names in _LIMITS.items():
            opened.enter_context(patch.multiple(module, **dict.fromkeys(names, _UNLIMITED)))
        pairs = list(zip(usual, top_tens(), strict=True))
    return {
        "searches": len(pairs),
        "same_order": sum(ours == exact for ours, exact in pairs),
        "same_hits": sum(set(ours) == set(exact) for ours, exact in pairs),
        "same_first": sum(ours[:1] == exact[:1] for ours, exact in pairs),
        "overlap": fmean(hit in ours for ours, exact in pairs for hit in exact),
    }


def vector_recall(real: Floats, questions: list[str], models: Path) -> dict[str, float]:
    """Recall@10 of the vector index alone, against float32 cosines."""
    model, recalls = Model(ModelFiles(models)), []
    with tempfile.TemporaryDirectory() as directory:
        index = VectorIndex(Path(directory), real.shape[1], 0)
        index.put(1, list(range(len(real))), real)
        for query in map(model.embed, questions):
            found = index.nearest(query, _TOP)[0] - (1 << START_BITS)
            recalls.append(np.isin(np.argpartition(real @ -query, _TOP)[:_TOP], found).mean())
    return {"recall": fmean(recalls), "vectors": len(real), "questions": len(questions)}
