"""Reading a query: its words, and the parts of it that should match exactly."""

import re
from dataclasses import dataclass

from chatmem.search import tokens

_STOP_WORDS = frozenset(
    tokens.terms(
        """a about after again all also am an and any are as at be because been before being both
        but by can could d did didn do does doesn doing don each for from had has have having he
        her here hers him his how i if in into is isn it its just ll m me more most my of on or
        other our ours re s she should so some such t than that the their theirs them then there
        these they this those to too us ve very was wasn we were what when where which while who
        whom whose why will with would you your yours"""
    )
)
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|`([^`]+)`')
_CODE_LIKE = re.compile(
    r"\w[_./\\:]+\w\w|\w\w[_./\\:]+\w|[a-z][A-Z]|[A-Za-z]-?\d\d|\d[A-Za-z]+\d|[A-Z]{5}|\w-\w+-\w|\d{5}"
)
_PART_WEIGHT = 0.4
_MOST_LITERALS = 6
_MOST_PHRASE_TERMS = 40


@dataclass(frozen=True)
class Literal:
    """Text whose terms should stand together, as typed."""

    text: str
    terms: list[str]
    # Quoted or code-like, as opposed to the whole of an ordinary query.
    deliberate: bool


@dataclass(frozen=True)
class Query:
    text: str
    weights: dict[str, float]
    literals: list[Literal]


def parse_query(text: str) -> Query:
    every_term = tokens.terms(text)
    meaningful = [term for term in every_term if term not in _STOP_WORDS] or every_term
    parts = [
        part for name in tokens.camel_case_names(text) for part in tokens.camel_case_parts(name)
    ]
    weights = {
        term: _PART_WEIGHT for term in tokens.terms(" ".join(parts)) if term not in _STOP_WORDS
    }
    return Query(text, weights | dict.fromkeys(meaningful, 1.0), _literals(text))


def _literals(text: str) -> list[Literal]:
    marked = ["".join(groups) for groups in _QUOTED.findall(text)]
    words = (word.strip("\"'`()[]{}<>,.;:!?") for word in _QUOTED.sub(" ", text).split())
    marked += [word for word in words if _CODE_LIKE.search(word)]
    found: dict[tuple[str, ...], Literal] = {}
    for candidate in [*marked[:_MOST_LITERALS], text.strip()]:
        terms = tokens.terms(candidate)[:_MOST_PHRASE_TERMS]
        deliberate = candidate in marked
        if len(terms) > (0 if deliberate else 1):
            found.setdefault(tuple(terms), Literal(candidate, terms, deliberate))
    return list(found.values())
