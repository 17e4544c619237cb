"""The readers that are installed. chatmem's own register as any other package's do."""

import logging
from functools import cache
from importlib.metadata import entry_points

from chatmem.sources.reader import Reader

_GROUP = "chatmem.readers"

_log = logging.getLogger(__name__)


@cache
def readers() -> dict[str, Reader]:
    """By name, in the order in which they are asked to recognise a file."""
    found = {}
    # Other packages come first, so that they can claim a format that resembles one of ours.
    points = sorted(
        entry_points(group=_GROUP),
        key=lambda point: (point.module.startswith("chatmem."), point.name),
    )
    for point in points:
        try:
            reader = point.load()()
            found[reader.name] = reader
        except Exception as error:
            _log.warning("the reader %s could not be loaded (%s)", point.name, type(error).__name__)
    return found
