"""Gathering the passages worth scoring, and what the indexes know of them.

Every list here has a fixed greatest length, so the work does not grow with the history.
"""

import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from chatmem.index import tokens
from chatmem.index.catalog import Catalog, Scope
from chatmem.index.indexes import Indexes
from chatmem.index.kinds import Kind
from chatmem.index.passages import START_BITS, Floats, Ints, distinct, is_note
from chatmem.index.word_index import MOST_TERMS_AT_ONCE, WordView, rarity
from chatmem.search.query import Literal, Query

# A term in more passages than this is only looked up around the candidates.
_WHOLE_LIST = 1_000
_SEEDS = 60
_SEEDS_IN_PERIOD = 40
_BY_WORDS, _BY_MEANING = 150, 1_000
_PHRASE_MATCHES = 100
# A name in no more conversations than this is rare.
_RARE = 3
# Where a filter leaves fewer passages than this, every one of them is scored.
_SMALL_PART = 2_000
# Up to this many, every term is looked up in all of them. A filter that leaves more is like none.
_LARGE_PART = 200_000
_NONE = np.zeros(0, np.int64)


@dataclass
class TermMatches:
    """One term of the query, with its other forms."""

    forms: list[str]
    weight: float
    # In how many passages of the whole history, and how rare that makes it.
    frequency: int
    rarity: float
    passages: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    # Whether anyone has said it, as against its only being in a tool's text.
    is_spoken: bool = True

    @property
    def value(self) -> float:
        return self.weight * self.rarity

    @property
    def is_complete(self) -> bool:
        return self.frequency <= _WHOLE_LIST


@dataclass
class LiteralMatches:
    literal: Literal
    passages: Ints
    # Whether holding it as typed puts a passage before all others.
    outranks: bool


@dataclass
class Candidates:
    passages: Ints  # Sorted.
    terms: list[TermMatches]
    literals: list[LiteralMatches]
    # The query's terms that no passage has, with their values.
    unmatched: dict[str, float]
    # In passages.
    history_size: int
    # Whether the terms are known throughout a filter's part, so better candidates may be found.
    has_whole_part: bool = False

    @property
    def whole_query(self) -> float:
        """The value of all of the query's terms."""
        return max(sum(self.unmatched.values()) + sum(term.value for term in self.terms), 1e-9)

    @property
    def term_values(self) -> dict[str, float]:
        return {form: term.value for term in self.terms for form in term.forms}


def gather(
    indexes: Indexes, query: Query, vector: Future[Floats] | None, scope: Scope, wanted: int
) -> Candidates:
    """`wanted` is how many conversations the candidates should span, if that many match."""
    words, catalog = indexes.words.view(), indexes.catalog
    # A reply takes its subject from the question, whichever of them the filter asks for.
    any_role = replace(scope, role=None)
    terms, unmatched = _terms(catalog, words, query, any_role)
    literals = [
        _literal_matches(catalog, words, each, scope)
        for each in query.literals
        if all(map(words.frequency, each.terms))
    ]
    found = [each.passages for each in literals]
    common = [term for term in terms if not term.is_complete]
    part = math.inf if scope == Scope() else words.count(scope)
    has_whole_part = _SMALL_PART <= part <= _LARGE_PART
    if has_whole_part and scope.role is not None:
        # Terms are looked up in the messages of every role, so those have to be few enough too.
        has_whole_part = words.count(any_role) <= _LARGE_PART
    if part < _SMALL_PART:
        found.append(words.best([], scope, _SMALL_PART))
    else:
        found += _by_words(catalog, words, query, terms, scope, wanted)
        if has_whole_part and common:
            groups = [term.forms for term in common]
            _note_holders(common, words.all_holders(groups, any_role, _LARGE_PART))
        if vector is not None:
            # Last, since the query is embedded while its words are looked up.
            kept = _BY_MEANING if has_whole_part else _SEEDS
            found += _by_meaning(indexes, query, vector.result(), scope, wanted, kept)
    passages = allowed(catalog, scope, found)
    if common and len(passages) and not has_whole_part:
        keys = with_neighbours(catalog, passages).tolist()
        _note_holders(common, words.holders([term.forms for term in common], keys))
    return Candidates(passages, terms, literals, unmatched, max(words.size, 1), has_whole_part)


def _literal_matches(
    catalog: Catalog, words: WordView, literal: Literal, scope: Scope
) -> LiteralMatches:
    passages = words.phrase(literal.terms, scope, _PHRASE_MATCHES, literal.joints)
    is_rare = len(distinct(catalog.homes(passages))) <= _RARE
    return LiteralMatches(literal, passages, literal.demanded or is_rare)


def allowed(catalog: Catalog, scope: Scope, lists: list[Ints]) -> Ints:
    passages = distinct(np.concatenate([_NONE, *lists]))
    if scope.role is not None:
        passages = passages[~is_note(passages)]
    return passages[catalog.allows(scope, passages >> START_BITS)]


def _note_holders(common: list[TermMatches], holders: list[Ints]) -> None:
    for term, holding in zip(common, holders, strict=True):
        term.passages, term.counts = holding, np.ones(len(holding), np.float32)


def _terms(
    catalog: Catalog, words: WordView, query: Query, scope: Scope
) -> tuple[list[TermMatches], dict[str, float]]:
    terms, unmatched = [], {}
    for term, weight in query.weights.items():
        frequencies = {form: words.frequency(form) for form in [term, *query.forms.get(term, [])]}
        if total := sum(frequencies.values()):
            forms = [form for form, frequency in frequencies.items() if frequency]
            terms.append(TermMatches(forms, weight, total, rarity(total, words.size)))
        else:
            # Half the pairs of letters in Chinese straddle two words.
            weight *= 0.5 if tokens.is_unspaced(term) else 1
            unmatched[term] = weight * rarity(1, words.size)
    terms = sorted(terms, key=lambda each: -each.value)[:MOST_TERMS_AT_ONCE]
    for each in terms:
        if each.is_complete:
            lists = [words.counts(form, scope, _WHOLE_LIST) for form in each.forms]
            each.passages, each.counts = map(np.concatenate, zip(*lists, strict=True))
            kinds = catalog.messages["kind"][each.passages >> START_BITS]
            each.is_spoken = bool(np.any(kinds <= Kind.REPLY))
    return terms, unmatched


def _by_words(
    catalog: Catalog,
    words: WordView,
    query: Query,
    terms: list[TermMatches],
    scope: Scope,
    wanted: int,
) -> list[Ints]:
    telling = [term for term in terms if term.weight > 0.5]
    forms = [form for term in telling or terms for form in term.forms]
    found = [_in_rich_conversations(catalog, terms, scope)]
    if forms:
        lists = _widely(catalog, partial(words.best, forms), _BY_WORDS, scope, wanted)
        found += [_thinned(catalog, passages, wanted) for passages in lists]
    for start, end in query.periods[:2]:
        since, until = max(start, scope.since or start), min(end, scope.until or end)
        within = replace(scope, since=since, until=until)
        if since < until:
            found.append(words.best(forms, within, _SEEDS_IN_PERIOD))
            if query.is_about_a_time:
                found += _widely(catalog, partial(words.best, []), _BY_WORDS, within, wanted)
    return found


def _in_rich_conversations(catalog: Catalog, terms: list[TermMatches], scope: Scope) -> Ints:
    """BM25 of a passage alone misses one whose conversation has the rest of the query."""
    passages, which = np.unique(
        np.concatenate([_NONE, *(term.passages for term in terms)]), return_inverse=True
    )
    values = np.repeat([term.value for term in terms], [len(term.passages) for term in terms])
    scores = np.bincount(which, values, len(passages))
    homes = np.unique(catalog.homes(passages), return_inverse=True)[1]
    riches = np.zeros(len(passages))
    start = 0
    for term in terms:
        # numpy adds once for a repeated index, so a term counts once for each conversation.
        riches[homes[which[start : start + len(term.passages)]]] += term.value
        start += len(term.passages)
    best = passages[np.argsort(-(scores + riches[homes]), kind="stable")]
    return best[catalog.allows(scope, best >> START_BITS)][:_SEEDS]


def _by_meaning(
    indexes: Indexes, query: Query, vector: Floats, scope: Scope, wanted: int, kept: int
) -> list[Ints]:
    catalog = indexes.catalog
    lists = _widely(catalog, partial(_nearest, indexes, vector), _BY_MEANING, scope, wanted)
    found = [lists[0][:kept], *(_thinned(catalog, passages, wanted) for passages in lists)]
    times = catalog.messages["time"][lists[0] >> START_BITS]
    for start, end in query.periods:
        found.append(lists[0][(start <= times) & (times < end)][:_SEEDS_IN_PERIOD])
    return found


def _nearest(indexes: Indexes, vector: Floats, scope: Scope, limit: int) -> Ints:
    rows = None
    if scope != Scope():
        keys = indexes.vectors.passages() >> START_BITS
        rows = np.flatnonzero(indexes.catalog.allows(scope, keys))
    return indexes.vectors.nearest(vector, limit, rows)[0]


def _widely(
    catalog: Catalog, search: Callable[[Scope, int], Ints], limit: int, scope: Scope, wanted: int
) -> list[Ints]:
    """Search again without the conversations seen, for as long as a few of them fill the list."""
    lists: list[Ints] = []
    seen: list[int] = []
    while len(seen) < wanted:
        passages = search(replace(scope, excluded_conversations=seen), limit)
        lists.append(passages)
        fresh = list(set(catalog.homes(passages).tolist()) - set(seen))
        if len(passages) < limit or not fresh:
            break
        seen = seen + fresh
    return lists


def _thinned(catalog: Catalog, passages: Ints, wanted: int) -> Ints:
    """The head of the list, and the first passage of enough conversations."""
    firsts = np.sort(np.unique(catalog.homes(passages), return_index=True)[1])
    return np.concatenate([passages[: max(_SEEDS, wanted)], passages[firsts[:wanted]]])


def with_neighbours(catalog: Catalog, passages: Ints) -> Ints:
    messages, keys = catalog.messages, passages >> START_BITS
    return distinct(np.concatenate([keys, messages["previous"][keys], messages["next"][keys]]))
