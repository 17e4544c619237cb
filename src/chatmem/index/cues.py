"""English words that mark a statement as a change of mind, a cause, a fix or a mere intention."""

from itertools import chain

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from chatmem.index.locating import joined_ends, lowered_words

# Each is the beginning of a word or a phrase. A space at its end makes it a whole word.
_CUES = {
    "change": [
        *("instead", "actually", "no longer", "anymore", "rather than", "after all", "switch"),
        *("revert", "undo", "scrap ", "scrapp", "ditch", "drop", "replac", "abandon", "cancel"),
        *("revers", "reconsider", "supersed", "migrat", "moved ", "moving ", "move ", "chang"),
        *("going with", "go with", "go back", "from now on", "second thought"),
    ],
    "cause": ["because", "cause", "since ", "due to", "the issue", "the problem", "the bug"],
    "fix": ["fix", "solv", "resolv", "changed", "added", "replaced", "removed", "updated", "now "],
    "intention": ["let me", "i ll ", "now let"],
}
_PHRASES = {name: [f" {cue}".encode() for cue in cues] for name, cues in _CUES.items()}
_CHANGE_FINDER = BytesAhoCorasick(_PHRASES["change"], implementation=Implementation.DFA)
_FINDER = BytesAhoCorasick(chain(*_PHRASES.values()), implementation=Implementation.DFA)
# For each of the finder's phrases, the number of its kind.
_KINDS = np.repeat(range(len(_CUES)), list(map(len, _CUES.values())))


def tells_of_a_change(text: str) -> bool:
    return bool(_CHANGE_FINDER.find_matches_as_indexes(lowered_words(f" {text} ")))


def cues_in(texts: list[str]) -> dict[str, NDArray[np.bool_]]:
    """For each kind of statement, which of the texts have a cue of it."""
    words, ends = lowered_words(f" {' '.join(texts)} "), joined_ends(texts)
    marks = np.zeros((len(_CUES), len(texts)), bool)
    if found := _FINDER.find_matches_as_indexes(words, overlapping=True):
        phrases, places, _ = np.array(found).T
        marks[_KINDS[phrases], ends.searchsorted(places, "right")] = True
    return dict(zip(_CUES, marks, strict=True))
