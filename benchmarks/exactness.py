"""Whether a large history still gives the answers that an exhaustive search would."""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from uuid import UUID

import numpy as np

from benchmarks.corpus import RARE_PROJECT, Needle
from benchmarks.store import Store, search
from benchmarks.stored_vectors import database_of
from chatmem.search.model import Model
from chatmem.search.model_files import ModelFiles
from chatmem.search.passages import START_BITS, Floats
from chatmem.search.vector_index import VectorIndex
from chatmem.store.embeddings import decode_vector

_TOP = 10
_RARE_VECTORS = """
    SELECT m.id, halfvec_send(e.embedding) FROM conversations c
    JOIN messages m ON m.home_key = c.key JOIN embeddings e ON e.message_key = m.key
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


def filtered(store: Store, questions: list[str]) -> dict[str, float]:
    """Search by meaning in the rare project, against every cosine there from Postgres."""
    with database_of(store) as database:
        found = database.read(lambda c: c.execute(_RARE_VECTORS, [RARE_PROJECT]).fetchall())
    ids: list[UUID] = [message for message, _ in found]
    vectors = np.stack([decode_vector(encoded) for _, encoded in found])
    model = Model(ModelFiles(Path(store.paths.models)))
    same, overlaps = 0, []
    with store.session() as session:
        for question in questions:
            options = {"project": RARE_PROJECT, "mode": "semantic", "per_conversation": _TOP}
            hits = {hit["message_id"] for hit in search(session, question, **options)["hits"]}
            order = np.argsort(-vectors @ model.embed(question))
            exact = list(dict.fromkeys(str(ids[row]) for row in order))[: len(hits)]
            same += hits == set(exact)
            overlaps += [hit in exact for hit in hits]
    return {"same": same, "of": len(questions), "hits": len(overlaps), "overlap": fmean(overlaps)}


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
