"""What a piece's own text says of it, which the indexes cannot tell."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chatmem.index.cues import cues_in
from chatmem.index.kinds import Kind
from chatmem.index.locating import is_plain, joined_ends, located_terms
from chatmem.search.candidates import Candidates
from chatmem.search.pieces import Piece
from chatmem.search.query import Query, Want
from chatmem.search.weights import DECISIVE, Scores, Signals

_HASH = re.compile(r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b(?!-)")
_COMMIT_MADE = re.compile(r"^\[[^\n\]]+ [0-9a-f]{7,}\]|[Cc]ommit\w*\W+(\w\w\W+)?[0-9a-f]{7}", re.M)
_COMMAND = re.compile(r"^(commands?|cmd): |```(ba|z)?sh|`[\w./-]+ [^`\n]*`", re.MULTILINE)
_NUMBER = re.compile(r"\d")
# Numbered lines, as from reading or searching a file.
_LISTING = re.compile(r"\n *(\S+:)?\d+[→\t:]")
# Terms with more characters than this between them are not about one thing.
_WIDEST_GAP = 16


def measure(pieces: list[Piece], query: Query, candidates: Candidates, known: Signals) -> Signals:
    """`known` has the signals of each piece's passage."""
    texts = [piece.text for piece in pieces]
    kinds = np.array([piece.extract.kind for piece in pieces])
    starts = np.array([piece.extract.start + piece.start for piece in pieces])
    has_literal = np.array([piece.has_literal for piece in pieces])
    is_first = starts == 0
    cues = cues_in(texts)
    is_question = np.array([text.rstrip().endswith("?") for text in texts])
    is_listing = [piece.extract.kind >= Kind.OUTPUT and _has(_LISTING, piece) for piece in pieces]
    makes_commit = [piece.has_literal and _has(_COMMIT_MADE, piece) for piece in pieces]

    def if_wanted(want: Want, pattern: re.Pattern[str]) -> NDArray[np.bool_]:
        if want not in query.wants:
            return np.zeros(len(pieces), bool)
        return np.array([_has(pattern, piece) for piece in pieces])

    worded = _of_words(pieces, candidates)
    return {
        **worded,
        "words together in plain talk": worded["words together"] * ~known["in an agent's chat"],
        "literal": has_literal,
        "edit of the named file": has_literal & is_first & (kinds == Kind.EDIT),
        "commit of the named hash": DECISIVE * np.array(makes_commit),
        "length": np.log(np.array(list(map(len, texts))) + 10) / 2,
        "early in message": 1 - np.log1p(starts / 300) / 2,
        "ends the message": np.array([_is_last(piece) for piece in pieces]),
        "opens a tool message": is_first & (kinds > Kind.REPLY),
        "not a listing": ~np.array(is_listing),
        "not a question": ~is_question,
        "not an intention": ~cues["intention"],
        "later change": cues["change"] * known["later word"],
        "wanted: a change": cues["change"] & (Want.OUTCOME in query.wants),
        "wanted: a hash": if_wanted(Want.COMMIT, _HASH),
        "wanted: a commit made": if_wanted(Want.COMMIT, _COMMIT_MADE),
        "wanted: a command line": if_wanted(Want.COMMAND, _COMMAND),
        "wanted: a number": if_wanted(Want.NUMBER, _NUMBER),
        "wanted: a cause": cues["cause"] & (Want.CAUSE in query.wants),
        "wanted: a fix": cues["fix"] & (Want.FIX in query.wants),
    }


def _has(pattern: re.Pattern[str], piece: Piece) -> bool:
    return pattern.search(piece.text) is not None


def _is_last(piece: Piece) -> bool:
    return piece.end == len(piece.extract.stored.text) and not piece.extract.goes_on


def _of_words(pieces: list[Piece], candidates: Candidates) -> Signals:
    """Each is a share of the query's value."""
    labels = [piece.extract.stored.title or piece.extract.stored.preview or "" for piece in pieces]
    number_of = {label: len(pieces) + n for n, label in enumerate(dict.fromkeys(labels))}
    texts = [piece.text for piece in pieces] + list(number_of)
    values = np.array([term.value for term in candidates.terms]) / candidates.whole_query
    held = np.zeros((len(texts), len(values)), bool)
    # For each text and term: how closely it follows another of the query's terms.
    closeness = np.zeros(held.shape)
    last_number, last_end, last_term = -1, 0, -1
    for number, start, end, term in _occurrences(texts, candidates):
        held[number, term] = True
        if number == last_number and term != last_term and start - last_end <= _WIDEST_GAP:
            closeness[number, term] = 1
        last_number, last_end, last_term = number, end, term
    own = held[: len(pieces)]
    extracts = np.array([id(piece.extract) for piece in pieces])
    opens_source = np.diff(extracts, prepend=0) != 0
    words = _shares(own, values)
    most_in_source = np.maximum.reduceat(words, np.flatnonzero(opens_source))
    with_previous = own | (np.roll(own, 1, axis=0) & ~opens_source[:, None])
    has_most = words == most_in_source[opens_source.cumsum() - 1]
    return {
        "words": words,
        "words with the piece before": _shares(with_previous, values),
        "most words of its message": (words > 0) & has_most,
        "words together": _shares(closeness[: len(pieces)], values),
        "title": _shares(held[[number_of[label] for label in labels]], values),
    }


def _shares(held: NDArray[Any], values: Scores) -> Scores:
    shares: Scores = (held * values).sum(axis=1)
    return shares


def _occurrences(texts: list[str], candidates: Candidates) -> Iterator[tuple[int, int, int, int]]:
    """Each term found: the number of its text, its span, and the number of the term."""
    term_numbers = {form: n for n, term in enumerate(candidates.terms) for form in term.forms}
    # Plain text is searched many times as fast, so it is kept apart from the rest.
    groups: dict[bool, list[int]] = {True: [], False: []}
    for number, text in enumerate(texts):
        groups[is_plain(text, term_numbers)].append(number)
    for numbers in groups.values():
        group = [texts[number] for number in numbers]
        located = located_terms(" ".join(group), term_numbers)
        owners = joined_ends(group).searchsorted([start for start, _, _ in located], "right")
        for owner, (start, end, terms) in zip(owners.tolist(), located, strict=True):
            for term in sorted(terms):
                yield numbers[owner], start, end, term_numbers[term]
