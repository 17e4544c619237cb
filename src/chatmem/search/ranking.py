"""Choosing the passages worth reading, from what the indexes know of them and of their threads."""

from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmem.index.catalog import Scope
from chatmem.index.indexes import Indexes
from chatmem.index.kinds import Kind
from chatmem.index.passages import START_BITS, Floats, Ints, among, distinct
from chatmem.search import threads
from chatmem.search.candidates import Candidates, TermMatches, gather
from chatmem.search.hit_order import ALL_WORDS, SIBLINGS
from chatmem.search.matching import Matcher, Matches
from chatmem.search.part import best_of_part
from chatmem.search.query import Query, Want
from chatmem.search.weights import Marks, Scores, Signals, chances_of, weighted_sum

# For each passage that is read: how many matches are kept, and how many threads are followed.
_KEPT, _FOLLOWED = 1.5, 0.5
# The index may be wrong about an exact match, so a hit has this many more to fall back on.
_SPARE_EXACT = 3
# Relative to the likeliest passage, so few are read when one clearly leads.
_LEAST_ODDS, _LEAST_ODDS_OF_A_HIT = 0.0007, 0.0001
_KINDS = {
    Want.COMMAND: Kind.COMMAND,
    Want.COMMIT: Kind.NEW_COMMIT,
    Want.FILE: Kind.EDIT,
    Want.OWN_WORDS: Kind.REQUEST,
}
_BEST_CHATS, _SUBJECT_TERMS, _OF_A_KIND = 2, 6, 40
# How many of the best passages, and of the query's rarest terms, stand for a decision's subject.
_SUBJECT_PASSAGES, _RAREST_TERMS = 3, 3
_CHANGES_COMPARED, _CHANGES_KEPT = 40, 3


@dataclass(frozen=True)
class Wanted:
    """How much a request asks for."""

    hits: int
    per_conversation: int
    # How many passages to read, beside one for each hit.
    passages: int
    # Whether to read them even if they are very unlikely.
    is_thorough: bool


@dataclass(frozen=True)
class Shortlist:
    """The passages worth reading. Its arrays have a row for each passage."""

    candidates: Candidates
    matches: Matches
    # From the catalog, and the conversation that each is shown under.
    messages: NDArray[Any]
    conversations: Ints
    signals: Signals


def shortlist(
    indexes: Indexes,
    query: Query,
    coming_vector: Future[Floats] | None,
    scope: Scope,
    wanted: Wanted,
    last_resort: list[int],
) -> Shortlist | None:
    """None if nothing matches. `last_resort` has the keys of messages that may be the question."""
    candidates = gather(indexes, query, coming_vector, scope, wanted.hits)
    vector = coming_vector.result() if coming_vector else None
    if not len(candidates.passages):
        return None
    matcher = Matcher(indexes, query, vector, candidates, last_resort)
    passages = candidates.passages
    if candidates.has_whole_part:
        passages = best_of_part(indexes, candidates, matcher, scope)
        if not len(passages):
            return None
    first = matcher.match(passages)
    first = first.take(first.best_first())
    best = first.passages
    if not len(best):
        return None
    leading = best[_leading(indexes, scope, first, wanted)]
    anchors = best[~first.is_last_resort][: int(_FOLLOWED * wanted.passages)]
    later, likeness = _later_words(indexes, anchors, candidates.terms, scope)
    of_kinds = _of_wanted_kinds(indexes, query, candidates, best, scope)
    parts = [best[: int(_KEPT * wanted.passages)], leading, _followed(indexes, anchors), later]
    pool = distinct(np.concatenate([*parts, *of_kinds.values()]))
    pool = pool[indexes.catalog.allows(scope, pool >> START_BITS)]
    if not len(pool):
        return None
    matches = matcher.match(pool)
    signals = matches.signals | threads.signals(indexes.catalog, matches, query.wants)
    signals["wanted: a new commit"] = among(pool, of_kinds.get(Want.COMMIT, best[:0]))
    signals["later word"] = ((pool[:, None] == later) * likeness).sum(axis=1)
    kept = _worth_reading(matches, signals, among(pool, leading), wanted)
    return Shortlist(
        candidates,
        matches.take(kept),
        indexes.catalog.messages.take(pool[kept] >> START_BITS),
        _shown_under(indexes, scope, pool[kept]),
        {name: values[kept] for name, values in signals.items()},
    )


def _worth_reading(matches: Matches, signals: Signals, is_leading: Marks, wanted: Wanted) -> Ints:
    """The rows of the passages that most likely hold the answer, or that may head a hit."""
    scores = weighted_sum("passage", signals)
    is_agents = signals["in an agent's chat"]
    chances = chances_of(scores, matches.score, is_agents, matches.is_last_resort)
    odds = chances / max(chances.max(), 1e-12)
    likeliest = np.argsort(-chances, kind="stable")[: wanted.passages]
    is_kept = np.zeros(len(scores), bool)
    is_kept[likeliest] = wanted.is_thorough | (odds[likeliest] >= _LEAST_ODDS)
    may_lead = wanted.is_thorough | (odds >= _LEAST_ODDS_OF_A_HIT) | (matches.exact_worth > 0)
    may_lead |= (matches.coverage >= ALL_WORDS) | matches.is_last_resort
    is_kept |= is_leading & may_lead
    return np.flatnonzero(is_kept | (signals["later word"] > 0))


def _leading(indexes: Indexes, scope: Scope, best: Matches, wanted: Wanted) -> list[int]:
    """The places in `best` of the passages that may each head a hit."""
    homes = _shown_under(indexes, scope, best.passages)
    parents = indexes.catalog.conversations["parent"][homes].tolist()
    keys = (best.passages >> START_BITS).tolist()
    may_be_exact = (best.exact_worth > 0).tolist()
    places: list[int] = []
    heads: set[int] = set()
    taken: Counter[int] = Counter()
    children: Counter[int] = Counter()
    hits = 0
    for place, (key, home) in enumerate(zip(keys, homes.tolist(), strict=True)):
        if key not in heads and taken[home] < wanted.per_conversation:
            heads.add(key)
            children[parents[place]] += 1
            # A crowd of subagents must leave places for other chats, their parent among them.
            if not parents[place] or children[parents[place]] <= SIBLINGS:
                hits += 1
            elif children[parents[place]] > wanted.hits:
                continue
        elif not may_be_exact[place] or taken[home] >= wanted.per_conversation + _SPARE_EXACT:
            continue
        taken[home] += 1
        places.append(place)
        if hits == wanted.hits:
            break
    return places


def _followed(indexes: Indexes, anchors: Ints) -> Ints:
    """The passages of these passages' threads. Of a message with no vectors, only the first."""
    keys = threads.members(indexes.catalog, anchors >> START_BITS)
    embedded = indexes.vectors.passages()[indexes.vectors.rows_of(keys)]
    return np.concatenate([keys << START_BITS, embedded])


def _of_wanted_kinds(
    indexes: Indexes, query: Query, candidates: Candidates, best: Ints, scope: Scope
) -> dict[Want, Ints]:
    """A command or a commit has few words to match, so it is looked for in the best chats too."""
    chats = list(dict.fromkeys(indexes.catalog.homes(best).tolist()))[:_BEST_CHATS]
    subject = [form for term in candidates.terms[:_SUBJECT_TERMS] for form in term.forms]
    words = indexes.words.view()
    return {
        want: words.related(kind, chats, subject, scope, _OF_A_KIND)
        for want, kind in _KINDS.items()
        if want in query.wants
    }


def _shown_under(indexes: Indexes, scope: Scope, passages: Ints) -> Ints:
    homes = indexes.catalog.homes(passages)
    if scope.borrowed:
        pairs = zip((passages >> START_BITS).tolist(), homes.tolist(), strict=True)
        return np.array([scope.borrowed.get(key, home) for key, home in pairs], np.int64)
    return homes


def _later_words(
    indexes: Indexes, best: Ints, terms: list[TermMatches], scope: Scope
) -> tuple[Ints, Scores]:
    """Talk of a change that came after the best match, with each one's cosine to the subject."""
    messages, vectors = indexes.catalog.messages, indexes.vectors
    subject = best[messages["kind"][best >> START_BITS] <= Kind.REPLY][:_SUBJECT_PASSAGES]
    if not len(subject):
        return subject, np.zeros(0)
    first = messages[subject[0] >> START_BITS]
    words = [form for term in terms[:_RAREST_TERMS] for form in term.forms]
    later = replace(scope, since=int(first["time"]))
    found = indexes.words.view().related(
        Kind.CHANGE_OF_MIND, [int(first["conversation"])], words, later, _CHANGES_COMPARED
    )
    found = found[messages["opening"][found >> START_BITS] != first["opening"]]
    both = vectors.of_passages(np.concatenate([subject, found]))
    cosines = np.einsum("fd,sd->fs", both[len(subject) :], both[: len(subject)])
    # One that is itself among the best is like the subject only if it is like the others.
    likeness = np.where(found[:, None] == subject, 0, cosines).max(axis=1)
    kept = np.argsort(-likeness, kind="stable")[:_CHANGES_KEPT]
    return found[kept], likeness[kept]
