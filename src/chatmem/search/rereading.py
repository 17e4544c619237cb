"""A second look at the shortlist, with its text: what the indexes cannot tell."""

from dataclasses import dataclass, replace
from itertools import pairwise

from chatmem.search import tokens
from chatmem.search.locating import numbered_terms
from chatmem.search.query import Literal, Query
from chatmem.search.ranking import WEIGHTS, Ranked, Ranking

# Terms further apart than this are not about one thing.
_WIDEST_GAP = 3
# The index matches a literal by its stems. That is worth this much of a match as typed.
_LOOSE_MATCH = 0.1
# A longer literal may run on into the next passage.
_COMPARED_CHARACTERS = 200
# Scores that agree this far are a tie, which the newer message wins.
_DECIMALS = 3

_JUDGED = 5
_CLOSE = 0.39
_SOME_OF_THE_QUERY, _MUCH_OF_THE_QUERY = 0.2, 0.6


@dataclass(frozen=True)
class Reread:
    ranked: Ranked
    score: float
    # The literals that its text has as typed.
    exact: list[Literal]


def reread(ranking: Ranking, texts: dict[int, tuple[str, str | None]]) -> dict[int, Reread]:
    """Takes the text and title for each place in the ranking. Gives them in their final order."""
    read = {
        place: _read(ranking.passages[place], text, title, ranking.term_values)
        for place, (text, title) in texts.items()
    }
    lowest = min((each.score for each in read.values() if not each.ranked.last_resort), default=1)
    for place, each in read.items():
        if each.ranked.last_resort:
            read[place] = replace(each, score=min(each.score, 0.99 * lowest))

    def standing(place: int) -> tuple[bool, float, int, int]:
        each = read[place]
        return each.ranked.last_resort, -round(each.score, _DECIMALS), -each.ranked.time, place

    return {place: read[place] for place in sorted(read, key=standing)}


def is_weak(query: Query, best: list[Reread]) -> bool:
    """Whether none of these hits has enough of the query's words or meaning to be an answer."""
    telling = [each for each in best if not each.ranked.last_resort][:_JUDGED]
    if any(literal.demanded for each in telling for literal in each.exact):
        return False
    coverage = max((each.ranked.coverage for each in telling), default=0)
    named = any(each.is_name or f'"{each.text}"' in query.text for each in query.literals)
    if named and not any(each.exact for each in telling):
        # Another name is always close in meaning, and may even be made of the same words.
        return True
    if query.is_about_a_time:
        return not any(
            start <= each.ranked.time < end for each in telling for start, end in query.periods
        )
    close = any(each.ranked.cosine >= _CLOSE for each in telling)
    # To a model made for English, any two texts in one other language are alike.
    if query.weights and not query.is_english:
        close = close and coverage > _SOME_OF_THE_QUERY
    return coverage < _MUCH_OF_THE_QUERY and not close


def _read(ranked: Ranked, text: str, title: str | None, values: dict[str, float]) -> Reread:
    score = ranked.score + WEIGHTS["proximity"] * proximity(text, values)
    score += WEIGHTS["title"] * share_held(title, values) if title else 0
    folded = tokens.folded(text) if ranked.literals else ""
    exact = []
    for literal, worth in ranked.literals:
        if tokens.folded(literal.text)[:_COMPARED_CHARACTERS] in folded:
            exact.append(literal)
        score += worth if literal in exact else worth * _LOOSE_MATCH
    return Reread(ranked, score, exact)


def proximity(text: str, values: dict[str, float]) -> float:
    """How much of the query stands close together in the text, from 0 to 1."""
    if len(values) < 2:
        return 0
    found = numbered_terms(text, values)
    pairs: dict[frozenset[str], float] = {}
    for (at, term), (next_at, next_term) in pairwise(found):
        if term != next_term and next_at - at <= _WIDEST_GAP:
            pair = frozenset((term, next_term))
            value = min(values[term], values[next_term]) / (next_at - at) ** 0.5
            pairs[pair] = max(pairs.get(pair, 0), value)
    return min(sum(pairs.values()) / sum(values.values()), 1)


def share_held(text: str, values: dict[str, float]) -> float:
    held = values.keys() & tokens.ANALYZER.analyze(" ".join(tokens.indexable(text)))
    return sum(values[term] for term in held) / sum(values.values()) if held else 0
