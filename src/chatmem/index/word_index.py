"""BM25 over passages, in tantivy."""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import tantivy
from tantivy import FieldType, Occur, Query, TextAnalyzerBuilder, Tokenizer

from chatmem.index import tokens
from chatmem.index.catalog import OTHER_ROLE, Entry, Scope
from chatmem.index.kinds import Kind, kinds_of_passage
from chatmem.index.passages import START_BITS, Floats, Ints, passage_spans

# A score is a float32, which holds this many bits exactly.
MOST_TERMS_AT_ONCE = 24

_WRITER_BYTES = 48_000_000
# An open index remembers each file that it ever mapped: about 2 KB for each commit.
_COMMITS_BETWEEN_OPENINGS = 250
# Stands in place of a role on titles and notes, which are indexed with a message.
_NOT_SAID = OTHER_ROLE + 1
# Being in the right conversation is worth about as much as one rare word.
_INSIDE_SCORE = 6
_LONGEST_UNION = 1_500
_FREQUENCIES_KEPT = 2_000
_K1 = 1.2  # Fixed in tantivy.


LabelKind = Literal["title_of", "note_of"]


class Label(NamedTuple):
    """A title or a note, with the message that it leads to."""

    key: int
    start: int
    conversation: int
    time: int
    text: str


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="words")
    builder.add_text_field("joints", tokenizer_name="joints", index_option="basic")
    builder.add_integer_field("passage", fast=True)
    builder.add_integer_field("time", fast=True)
    for name in ("message", "conversation", "role", "kind", "title_of", "note_of"):
        builder.add_integer_field(name, indexed=True)
    return builder.build()


_SCHEMA = _build_schema()


def is_failure(error: BaseException) -> bool:
    """A panic in tantivy is no Exception, and its class cannot be imported."""
    return isinstance(error, Exception) or type(error).__name__ == "PanicException"


def rarity(frequency: float, total: float) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - frequency, 0) + 0.5) / (frequency + 0.5))


class WordIndex:
    """One thread writes; any number search."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(0o700, exist_ok=True)
        self._directory = directory
        self._open()

    def add(self, key: int, entry: Entry, content: str) -> None:
        for start, end in passage_spans(content):
            text = content[start:end]
            document = _document(key, start, entry.conversation, entry.role, entry.time, text)
            for kind in kinds_of_passage(entry.kind, text):
                document.add_integer("kind", kind)
            self._writer.add_document(document)

    def add_label(self, kind: LabelKind, owner: int, label: Label) -> None:
        """`owner` is the conversation that it is the title of, or a note of."""
        key, start, conversation, time, text = label
        document = _document(key, start, conversation, _NOT_SAID, time, text)
        document.add_integer(kind, owner)
        self._writer.add_document(document)

    def remove_labels(self, kind: LabelKind, owner: int) -> None:
        self._writer.delete_documents_by_term(kind, owner)

    def remove_text(self, key: int) -> None:
        """A title or notes that lead to the message stay."""
        self._writer.delete_documents_by_query(_text_of(key))

    def remove(self, key: int) -> None:
        self._writer.delete_documents_by_term("message", key)

    def commit(self) -> None:
        self._writer.commit()
        self._index.reload()
        self._view = WordView(self._index.searcher())
        self._commits += 1
        if self._commits == _COMMITS_BETWEEN_OPENINGS:
            self.close()
            self._open()

    def close(self) -> None:
        # One that has failed, or was closed before, has given up its lock already.
        with suppress(ValueError, RuntimeError):
            self._writer.wait_merging_threads()

    def view(self) -> "WordView":
        return self._view

    def _open(self) -> None:
        index = tantivy.Index(_SCHEMA, str(self._directory))
        index.register_tokenizer("words", tokens.ANALYZER)
        index.register_tokenizer("joints", TextAnalyzerBuilder(Tokenizer.whitespace()).build())
        index.config_reader("manual")
        self._writer = index.writer(_WRITER_BYTES, 1)
        self._index = index
        self._view = WordView(index.searcher())
        self._commits = 0


class WordView:
    """The index as it stood at one moment."""

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        # In how many passages a term is.
        self.frequency = lru_cache(_FREQUENCIES_KEPT)(partial(searcher.doc_freq, "words"))

    @cached_property
    def size(self) -> int:
        # tantivy's own statistics count deleted passages until a merge, so these must too.
        return sum(self._searcher.doc_freq("role", role) for role in range(_NOT_SAID + 1))

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        """The commonest terms that have this prefix."""
        return [term for term, _ in self._searcher.terms_with_prefix("words", prefix, limit=limit)]

    def passages_of(self, message: int) -> int:
        return self._count(_text_of(message))

    def best(self, terms: list[str], scope: Scope, limit: int) -> Ints:
        """The passages with the highest BM25 score for these terms. With none, any passages."""
        # Unweighted, since only a plain union of terms lets tantivy skip blocks.
        either = _either(map(_term, terms))
        return self._run(either if terms else Query.all_query(), scope, limit)[0]

    def counts(self, term: str, scope: Scope, limit: int) -> tuple[Ints, Floats]:
        """Passages with the term, and how often each has it, adjusted for its length."""
        passages, scores = self._run(_term(term), scope, limit)
        # Undo BM25's saturation, so that counts can be added up over a stretch of conversation.
        share = np.minimum(scores / (rarity(self.frequency(term), self.size) * (_K1 + 1)), 0.99)
        return passages, (_K1 * share / (1 - share)).astype(np.float32)

    def holders(self, groups: list[list[str]], messages: list[int]) -> list[Ints]:
        """For each group of terms, the passages of these messages that have one of them."""
        # One pass answers for all groups: each adds its own bit to the score. As a clause that any
        # passage meets, it skips from message to message, where a union would read every posting.
        clauses = [_unscored(_any_of("message", messages))]
        for bit, terms in enumerate(groups):
            anything, flag = _unscored(Query.all_query()), _flag(terms, bit)
            clauses.append(Query.boolean_query([(Occur.Must, anything), (Occur.Should, flag)]))
        query = Query.boolean_query([(Occur.Must, clause) for clause in clauses])
        passages, scores = self._run(query, Scope(), 3 * len(messages) + 1)
        return _by_flag(passages, scores, len(groups))

    def all_holders(self, groups: list[list[str]], scope: Scope, limit: int) -> list[Ints]:
        """As `holders`, of all that the scope allows."""
        flags = _either(_flag(terms, bit) for bit, terms in enumerate(groups))
        return _by_flag(*self._run(flags, scope, limit), len(groups))

    def count(self, scope: Scope) -> int:
        clauses = _restrictions(scope)
        return self._count(Query.boolean_query(clauses)) if clauses else self.size

    def phrase(
        self, terms: list[str], scope: Scope, limit: int, joints: Iterable[str] = ()
    ) -> Ints:
        query = (
            Query.phrase_query(_SCHEMA, "words", [*terms]) if len(terms) > 1 else _term(terms[0])
        )
        for joint in joints:
            query = query.and_must_match(Query.term_query(_SCHEMA, "joints", joint, "basic"))
        return self._run(query, scope, limit)[0]

    def related(
        self, kind: Kind, conversations: list[int], subject: list[str], scope: Scope, limit: int
    ) -> Ints:
        """Passages of this kind, in these conversations or with a term of the subject."""
        inside = Query.const_score_query(_any_of("conversation", conversations), _INSIDE_SCORE)
        parts = [_either([inside, *map(_term, subject)]), _unscored(_any_of("kind", [kind]))]
        query = Query.boolean_query([(Occur.Must, part) for part in parts])
        return self._run(query, scope, limit)[0]

    def _count(self, query: Query) -> int:
        return int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def _run(self, query: Query, scope: Scope, limit: int) -> tuple[Ints, Floats]:
        if clauses := _restrictions(scope):
            query = Query.boolean_query([(Occur.Must, query), *clauses])
        hits = self._searcher.search(query, limit, count=False).hits
        scores, addresses = zip(*hits, strict=True) if hits else ((), ())
        passages = self._searcher.fast_field_values("passage", list(addresses))
        return np.array(passages, np.int64), np.array(scores, np.float32)


def _document(
    key: int, start: int, conversation: int, role: int, time: int, text: str
) -> tantivy.Document:
    document = tantivy.Document()
    texts = tokens.indexable(text)
    for each in texts:
        document.add_text("words", each)
    document.add_text("joints", " ".join(tokens.joints(texts[0])))
    document.add_integer("passage", key << START_BITS | start)
    document.add_integer("message", key)
    document.add_integer("conversation", conversation)
    document.add_integer("role", role)
    document.add_integer("time", time)
    return document


def _text_of(message: int) -> Query:
    own = Query.term_query(_SCHEMA, "message", message, "basic")
    labels = Query.term_query(_SCHEMA, "role", _NOT_SAID, "basic")
    return Query.boolean_query([(Occur.Must, own), (Occur.MustNot, labels)])


def _either(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _term(term: str) -> Query:
    return Query.term_query(_SCHEMA, "words", term, "freq")


def _flag(terms: list[str], bit: int) -> Query:
    return Query.const_score_query(_either(map(_term, terms)), 1 << bit)


def _by_flag(passages: Ints, scores: Floats, flags: int) -> list[Ints]:
    bits = scores.astype(np.int64)
    return [passages[bits >> bit & 1 == 1] for bit in range(flags)]


def _any_of(field: str, values: Iterable[int]) -> Query:
    values = list(values)
    # A set has a fixed cost of a millisecond or two, which only a long list earns back.
    if len(values) > _LONGEST_UNION:
        return Query.term_set_query(_SCHEMA, field, values)
    return _either([Query.term_query(_SCHEMA, field, value, "basic") for value in values])


def _unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0)


def _restrictions(scope: Scope) -> list[tuple[Occur, Query]]:
    required = []
    if scope.conversations is not None:
        inside = _any_of("conversation", scope.conversations)
        if scope.borrowed:
            inside = _either([inside, _any_of("message", scope.borrowed)])
        required.append(inside)
    if scope.role is not None:
        required.append(Query.term_query(_SCHEMA, "role", scope.role, "basic"))
    if scope.since is not None or scope.until is not None:
        required.append(
            Query.range_query(_SCHEMA, "time", FieldType.Integer, scope.since, scope.until)
        )
    clauses = [(Occur.Must, _unscored(query)) for query in required]
    if scope.excluded_conversations:
        clauses.append((Occur.MustNot, _any_of("conversation", scope.excluded_conversations)))
    return clauses
