"""Reading a query: its words and dates, what must match exactly, and the answer that it wants."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from functools import cached_property

from chatmem.index import tokens
from chatmem.records.times import microseconds
from chatmem.search import stop_words
from chatmem.search.dates import split_dates

_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|`([^`]+)`|「([^」]+)」')
_CODE_LIKE = re.compile(
    r"\w[_./\\:]+\w\w|\w\w[_./\\:]+\w|[a-z][A-Z]|[A-Za-z]-?\d\d|\d[A-Za-z]+\d|[A-Z]{5}|\w-\w+-\w|\d{5}"
)
_YOUR_WORDS = re.compile(
    r"\b(did you|your|you (had |have )?(\w+ed|said|told|gave|wrote|made|found))\b", re.IGNORECASE
)
_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Za-z]*[A-Z]\w+")
_MY_WORDS = re.compile(r"\b(i|my)\b(?![-/.]\w)", re.IGNORECASE)
_DOING = frozenset(tokens.terms("work happen done decide fix change busy hicimos trabajamos"))
_PUNCTUATION = "\"'`()[]{}<>,.;:!?¿¡，。？！：；（）"
# For the parts of a name, and for words that are seldom what is being looked for.
_MINOR = 0.3
_MOST_LITERALS = 6
_MOST_JOINTS = 8
_MOST_PHRASE_TERMS = 40


class Want(Enum):
    """A sort of answer, and how people ask for it in English. Other queries lose nothing."""

    CAUSE = r"\b(why|cause[ds]?|reason)\b"
    COMMAND = r"\b(commands?|one-liner|invo(ke|cation)|run|ran|flags?|how (do|can) (i|we))\b"
    COMMIT = r"\b(commits?|hash|sha)\b"
    FILE = r"\w\.[a-z]{1,5}\b|\bfiles?\b"
    FIX = (
        r"\b(fix(ed)?|(re)?solved?|\w*error|exception|fail\w*|fatal|work ?around"
        r"|get (past|a?round))\b"
    )
    NUMBER = (
        r"\bhow (many|much|long|big|large|wide|fast|often)|\b(limit|number|version|size|port)\b"
    )
    OUTCOME = (
        r"\b(final(ly)?|end(ed)?|settled?|still|now|yet|leave|left|last|latest|became|state"
        r"|status|current(ly)?)\b"
    )
    OWN_WORDS = (
        r"\bi (say|said|want\w*|ask\w*|prefer\w*|tell|told|like|insist\w*|agree\w*|choose|chose)\b"
        r"|\bmy (rule|prefer\w*|objection|feedback|instruction|answer)"
    )


_ASKING = {want: re.compile(want.value, re.IGNORECASE) for want in Want}
# A question comes before or after what is pasted with it.
_READ_AT_EACH_END = 300


@dataclass(frozen=True)
class Literal:
    """Text whose terms should stand together, as typed."""

    text: str
    terms: list[str]
    # Quoted, or all there is to the query. Otherwise it only looks like code.
    demanded: bool

    @property
    def joints(self) -> list[str]:
        return tokens.joints(tokens.normalised(self.text))[:_MOST_JOINTS]

    @property
    def is_name(self) -> bool:
        """An identifier, a path or the like, rather than prose."""
        return " " not in self.text and _CODE_LIKE.search(self.text) is not None


@dataclass(frozen=True)
class Query:
    text: str
    weights: dict[str, float]
    literals: list[Literal]
    # The times that it names, in microseconds.
    periods: list[tuple[int, int]]
    # Terms that count as one of those in `weights`.
    forms: dict[str, list[str]] = field(default_factory=dict)

    @property
    def is_english(self) -> bool:
        return stop_words.is_english(self.text)

    @property
    def is_about_a_time(self) -> bool:
        """As in "what did we do yesterday?", where anything from that time is an answer."""
        return bool(self.periods and self.weights) and all(
            weight < 1 or term in _DOING for term, weight in self.weights.items()
        )

    @property
    def proper_names(self) -> list[str]:
        """The terms of the words that have a capital letter and do not open a sentence."""
        return tokens.terms(" ".join(_PROPER_NAME.findall(self.text)))

    @property
    def quoted_terms(self) -> list[str]:
        return tokens.terms(" ".join(map("".join, _QUOTED.findall(self.text))))

    @cached_property
    def wants(self) -> frozenset[Want]:
        ends = f"{self.text[:_READ_AT_EACH_END]} {self.text[-_READ_AT_EACH_END:]}"
        return frozenset(want for want, asking in _ASKING.items() if asking.search(ends))

    @property
    def speaker(self) -> str | None:
        """Whose words it asks for: "what did you suggest?", or "where did I park?"."""
        if _YOUR_WORDS.search(self.text):
            return "assistant"
        return "user" if _MY_WORDS.search(self.text) else None


def parse_query(text: str, now: datetime) -> Query:
    undated, periods = split_dates(text, now)
    # Outside the date, a word has its full weight.
    weights = dict.fromkeys(term_weights(text), _MINOR) | term_weights(undated)
    return Query(
        text,
        weights or dict.fromkeys(tokens.terms(text), 1.0),
        _literals(text),
        [(microseconds(start), microseconds(end)) for start, end in periods],
    )


def term_weights(text: str) -> dict[str, float]:
    names = tokens.camel_case_names(text)
    parts = " ".join(part for name in names for part in tokens.camel_case_parts(name))
    weights = dict.fromkeys(_content_terms(parts), _MINOR)
    return weights | {
        term: _MINOR if stop_words.is_minor(term) else 1.0 for term in _content_terms(text)
    }


def _content_terms(text: str) -> list[str]:
    return tokens.terms(" ".join(stop_words.content_words(text)))


def _literals(text: str) -> list[Literal]:
    found: dict[tuple[str, ...], Literal] = {}

    def add(typed: str, *, demanded: bool) -> None:
        if terms := tokens.terms(typed)[:_MOST_PHRASE_TERMS]:
            found.setdefault(tuple(terms), Literal(typed, terms, demanded))

    for groups in _QUOTED.findall(text)[:_MOST_LITERALS]:
        add("".join(groups), demanded=True)
    whole = text.strip().strip(_PUNCTUATION)
    # Two ordinary words side by side may be chance.
    telling = len(tokens.terms(whole)) > (1 if tokens.is_unspaced(whole) else 2)
    if telling or (_CODE_LIKE.search(whole) and len(whole.split()) <= 2):
        add(whole, demanded=True)
    words = [word.strip(_PUNCTUATION) for word in tokens.spaced_words(_QUOTED.sub(" ", text))]
    names = [word for word in words if _CODE_LIKE.search(word)]
    for name in names[:_MOST_LITERALS]:
        add(name.removesuffix("'s"), demanded=False)
    return list(found.values())
