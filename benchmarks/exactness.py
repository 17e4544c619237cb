"""Whether a large history still gives the answers that an exhaustive search would."""

import tempfile
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import fmean
from unittest.mock import patch
from uuid import UUID

import numpy as np

from benchmarks.corpus import FILTERED_PROJECTS, Needle
from benchmarks.store import Store, search
from chatmem.host.paths import Paths
from chatmem.host.postgres.embedded import EmbeddedPostgres
from chatmem.host.settings import Settings
from chatmem.index.model import Model
from chatmem.index.model_files import ModelFiles
from chatmem.index.passages import START_BITS, Floats, passage_spans
from chatmem.index.vector_index import VectorIndex
from chatmem.search.records import SearchRequest
from chatmem.store.database import Database
from chatmem.wiring import Memory

_TOP = 10
_TEXTS = """SELECT m.key, m.content FROM messages m JOIN conversations c ON c.key = m.home_key
    WHERE c.project LIKE '%%/' || %s"""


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


def filtered(paths: Paths, queries: list[str]) -> dict[str, dict[str, float]]:
    """Searches of one project, against scoring every passage that Postgres holds for it."""
    with ExitStack() as opened:
        opened.callback((postgres := EmbeddedPostgres(paths, lambda *_: None)).stop)
        database = opened.enter_context(closing(Database(postgres.ensure_running)))
        memory = opened.enter_context(closing(Memory(database, paths, Settings())))
        return {
            share: _against_exhaustive(memory, database, project, queries)
            for share, project in FILTERED_PROJECTS.items()
        }


def _against_exhaustive(
    memory: Memory, database: Database, project: str, queries: list[str]
) -> dict[str, float]:
    def top_tens() -> list[list[UUID]]:
        asked = [
            SearchRequest.parse({"query": query, "project": project, "per_conversation": each})
            for query in queries
            for each in (1, _TOP)
        ]
        return [[hit.message_id for hit in memory.search.find(request).hits] for request in asked]

    texts = database.read(lambda connection: connection.execute(_TEXTS, [project]).fetchall())
    every = [key << START_BITS | start for key, text in texts for start, _ in passage_spans(text)]
    usual = top_tens()
    # Neither index chooses or filters the candidates now.
    with (
        patch("chatmem.search.candidates.allowed", return_value=np.sort(every)),
        patch("chatmem.search.candidates._LARGE_PART", 0),
    ):
        pairs = list(zip(usual, top_tens(), strict=True))
    return {
        "messages": len(texts),
        "searches": len(pairs),
        "same_order": sum(ours == exact for ours, exact in pairs),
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
