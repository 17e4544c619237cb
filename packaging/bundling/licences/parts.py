"""The index of a bundle's parts, and what is wrong with it. This needs no download."""

import json
import re
from dataclasses import asdict, dataclass, field
from importlib.metadata import distributions
from pathlib import Path

from bundling.interpreter import PACKAGES
from bundling.tools import files_under

FOLDER = "licences"
_INDEX = "index.json"
_COPYLEFT = re.compile(r"\b([AL]?GPL|MPL|EPL|CDDL|LPPL|EUPL)|Mozilla|General Public")
_BRACKETS = re.compile(r"\(([^()]*)\)")


@dataclass
class Part:
    name: str
    version: str
    # An SPDX expression, where its makers give one.
    licence: str
    # The heading that it is listed under.
    group: str
    # Relative to the licences folder.
    texts: list[str] = field(default_factory=list)
    authors: str = ""
    source: str = ""
    # The names of the conda packages' files and the shared libraries that it accounts for.
    files: list[str] = field(default_factory=list)


def asks_for_source(licence: str) -> bool:
    """Whether it does so whichever of its alternatives is chosen."""
    while group := _BRACKETS.search(licence):
        licence = licence.replace(group[0], "GPL" if asks_for_source(group[1]) else "")
    return all(_COPYLEFT.search(choice) for choice in re.split(r"\sOR\s|/", licence))


def identifiers(licence: str) -> list[str]:
    """Of its licences, without their exceptions, which only give more rights."""
    words = re.findall(r"[\w.+-]+", re.sub(r"\sWITH\s+\S+", " ", licence))
    return [word for word in dict.fromkeys(words) if word not in ("AND", "OR")]


def vendored_libraries(files: list[Path]) -> list[Path]:
    """Those that auditwheel, delocate or delvewheel copied into a wheel."""
    in_their_folders = [file for file in files if file.parent.name.endswith((".libs", ".dylibs"))]
    return [file for file in in_their_folders if not file.name.startswith(".")]


def write_index(bundle: Path, parts: list[Part]) -> None:
    rows = json.dumps([asdict(part) for part in parts], indent=1)
    (bundle / FOLDER / _INDEX).write_text(rows, encoding="utf-8")


def faults(bundle: Path) -> list[str]:
    """Compares the index with the files that the bundle really has."""
    folder, packages = bundle / FOLDER, bundle / "python" / PACKAGES
    parts = [Part(**row) for row in json.loads((folder / _INDEX).read_bytes())]
    found = []
    for part in parts:
        texts = [folder / text for text in part.texts]
        if not (texts and all(text.is_file() and text.stat().st_size for text in texts)):
            found.append(f"{part.name} ({part.licence}) has no licence text")
        if asks_for_source(part.licence) and not part.source:
            found.append(f"{part.name} ({part.licence}) does not say where its source is")
    listed = {part.name for part in parts} | {name for part in parts for name in part.files}
    carried = [wheel.name for wheel in distributions(path=[str(packages)])]
    carried += [file.name for file in vendored_libraries(files_under(packages))]
    carried += [each.name for each in packages.glob("chatmem/carried/*/*")]
    return found + [f"{name} is not in the index" for name in carried if name not in listed]
