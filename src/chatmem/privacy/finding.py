"""Finding the secrets in a text, by all the rules together."""

import re
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick

from chatmem.privacy import blocks, labels, neighbours, tables
from chatmem.privacy.assignments import labelled_secrets, name_around
from chatmem.privacy.pattern import Found
from chatmem.privacy.positions import POSITIONS
from chatmem.privacy.shapes import SHAPES

PATTERNS = (*SHAPES, *POSITIONS)

_FINDERS = [(pattern.secrets_in, pattern.hints) for pattern in PATTERNS]
_FINDERS += [(blocks.listed_secrets, blocks.HINTS), (tables.secrets_in_columns, tables.HINTS)]
_HINTS = [(hint, index) for index, (_, hints) in enumerate(_FINDERS) for hint in hints]
_HINT_FINDER = AhoCorasick([hint for hint, _ in _HINTS])
_NAME_FINDER = AhoCorasick([*labels.HINTS, *labels.FOREIGN_PASSWORDS])
_TOPIC_FINDER = AhoCorasick(neighbours.HINTS)
_STRETCH = 100_000
_LONGEST_HINT = 40
_REACH = 120
# Before a random value that stands beside a word such as "key" or "token", and is no secret.
_SAYS_IT_IS_PUBLIC = re.compile(
    r"""
    (?: fingerprint(?:\ is|:) | using\ [a-z]{3,7}\ key  # ssh and gpg
      | (?:primary|foreign|cache)\ key(?:\ is|:)
      | cache\ [a-z ]{3,20}\ keys?:                      # the log of a CI job
      | token\ (?:id|address|contract|mint)(?:\ is|:)
      | arn:aws[\w:-]{0,80}:secret:                      # the name of a stored secret
    ) [ `'"]{0,3} \Z
    """,
    re.VERBOSE | re.IGNORECASE,
)


def secrets_in(text: str) -> list[Found]:
    return [each for each in _candidates_in(text) if not _is_public(text, each)]


def _candidates_in(text: str) -> Iterator[Found]:
    hinted = {_HINTS[number][1] for number, _ in _occurrences(_HINT_FINDER, text)}
    for index in sorted(hinted):
        yield from _FINDERS[index][0](text)
    read_to = 0
    for _, position in _occurrences(_NAME_FINDER, text):
        if position < read_to:
            continue
        start, read_to = name_around(text, position)
        for found in labelled_secrets(text, start, read_to):
            read_to = found.end
            yield found
    yield from neighbours.nearby_secrets(text, (at for _, at in _occurrences(_TOPIC_FINDER, text)))


def _is_public(text: str, found: Found) -> bool:
    """A key in a vendor's own shape is a secret wherever it stands."""
    if found.kind != "assigned-secret":
        return False
    return bool(_SAYS_IT_IS_PUBLIC.search(text, max(0, found.start - _REACH), found.start))


def _occurrences(finder: AhoCorasick, text: str) -> Iterator[tuple[int, int]]:
    # The finder lists every occurrence, which in a huge text could fill memory.
    for offset in range(0, len(text), _STRETCH):
        stretch = text[offset : offset + _STRETCH + _LONGEST_HINT]
        for number, start, _ in finder.find_matches_as_indexes(stretch, overlapping=True):
            yield number, offset + start
