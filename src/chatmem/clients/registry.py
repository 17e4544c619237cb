"""The readers that are installed: other packages', and those that the descriptions name."""

import logging
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib.metadata import entry_points

from chatmem.clients.catalog import clients
from chatmem.clients.description import Client
from chatmem.sources.archive import Archive
from chatmem.sources.plain import Plain
from chatmem.sources.reader import Reader
from chatmem.sources.source_file import SourceFile

_log = logging.getLogger(__name__)


class Readers(Mapping[str, Reader]):
    """Each is imported when it is first asked for, since most people use few of them."""

    def __init__(self, makers: Mapping[str, Callable[[], Reader | None]]) -> None:
        self._makers = {name: cache(make) for name, make in makers.items()}
        # Also of any that will fail to load.
        self.names = list(makers)

    def __getitem__(self, name: str) -> Reader:
        reader = self._makers[name]()
        if reader is None:
            raise KeyError(name)
        return reader

    def __iter__(self) -> Iterator[str]:
        return (name for name, make in self._makers.items() if make())

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def readers() -> Readers:
    """By name, in the order in which they are asked to recognise a file."""
    others: dict[str, Callable[[], Reader | None]] = {}
    for point in sorted(entry_points(group="chatmem.readers"), key=lambda point: point.name):
        # Only the reader itself knows its name.
        load = cache(partial(_loaded, point.name, point.value))
        if reader := load():
            others[reader.name] = load
    own: dict[str, Callable[[], Reader | None]] = {Archive.name: Archive}
    for client in clients().values():
        if client.reader:
            own[client.name] = partial(_loaded, client.name, client.reader, client)
    # Other packages come first, so that they can claim a format that resembles one of ours.
    return Readers(others | {name: own[name] for name in sorted(own)})


def watchable_sources() -> list[str]:
    """Loads only the readers that no description speaks for."""
    found = []
    for name in readers().names:
        if client := clients().get(name):
            is_watchable = client.roots is not None
        else:
            is_watchable = name in readers() and readers()[name].can_be_watched
        if is_watchable:
            found.append(name)
    return found


def reader_for(file: SourceFile, plain: Plain) -> Reader | None:
    # Plain comes last: other formats have roles and content too.
    for reader in readers().values():
        if reader.recognises(file):
            return reader
    return plain if plain.recognises(file) else None


def _loaded(name: str, place: str, *description: Client) -> Reader | None:
    """One reader may fail, as in a Python built without SQLite. The others still work."""
    try:
        reader: Reader = pkgutil.resolve_name(place)(*description)
    except Exception as error:
        _log.warning("the reader %s could not be loaded (%s)", name, type(error).__name__)
        return None
    return reader
