"""The licences of a wheel, of the crates that its SBOM lists, and of what wheels.toml adds."""

import json
import re
import shutil
import tomllib
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any

from bundling.licences.parts import Part, vendored_libraries
from bundling.tools import files_under

_GROUP = "Python packages, as their authors' wheels"
_NOTICES = ("licen", "copying", "notice", "thirdpartynotices")
_COMPILED = (".so", ".pyd", ".dll", ".dylib")
_TABLE = Path(__file__).with_name("wheels.toml")
_KNOWN: dict[str, dict[str, Any]] = tomllib.loads(_TABLE.read_text(encoding="utf-8"))


def parts(wheel: Distribution, licences: Path) -> list[Part]:
    """The texts of conda's packages must be in `licences` already."""
    name = re.sub(r"[-_.]+", "-", wheel.name).lower()
    files = [Path(str(entry.locate())) for entry in wheel.files or []]
    files = [file for file in files if file.is_file()]
    components = _components(files)
    crates = [each for each in components if each.get("purl", "").startswith("pkg:cargo/")]
    if any(file.suffix in _COMPILED for file in files) and not crates and name not in _KNOWN:
        raise SystemExit(
            f"{wheel.name} has compiled code, and does not list what is built into it. "
            f"Find that out, and add it to {_TABLE}."
        )
    known, group = _KNOWN.get(name, {}), f"In {wheel.name}"
    found = [_itself(wheel, known, licences), *(_crate(each, group) for each in crates)]
    if crates:
        authors = "The Rust Project Developers"
        found.append(Part("Rust's standard library", "", "MIT OR Apache-2.0", group, [], authors))
    libraries = [file.name for file in vendored_libraries(files)]
    for entry in known.get("holds", []):
        part = Part(entry["name"], "", entry["licence"], group, authors=entry.get("authors", ""))
        part.files = [each for each in libraries if each.startswith(tuple(entry.get("files", [])))]
        if "files" in entry and not part.files:
            continue  # It is in another platform's wheel.
        part.source = entry.get("source", "").format(version=wheel.version)
        for component in components:
            if component["name"] == entry.get("component"):
                part.version = component["version"]
                part.source = f"the source package of {component['purl']}"
        for folder in entry.get("texts", []):
            texts = files_under(licences / folder)
            part.texts += [text.relative_to(licences).as_posix() for text in texts]
        found.append(part)
    return found


def _itself(wheel: Distribution, known: dict[str, Any], licences: Path) -> Part:
    part = Part(wheel.name, wheel.version, known.get("licence") or _declared(wheel), _GROUP)
    named = wheel.metadata.get_all("Author") or wheel.metadata.get_all("Author-email", [])
    part.authors = known.get("authors") or ", ".join(named)
    part.source = f"the sdist of {known.get('sdist', wheel.name)} {wheel.version} on PyPI"
    for entry in wheel.files or []:
        file = Path(str(entry.locate()))
        is_notice = entry.name.lower().startswith(_NOTICES) or "licenses" in entry.parts[:2]
        if is_notice and file.suffix not in (".py", ".pyc") and file.is_file():
            part.texts.append("/".join(["python", wheel.name, *(entry.parts[1:] or entry.parts)]))
            copy = licences / part.texts[-1]
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    return part


def _declared(wheel: Distribution) -> str:
    named = wheel.metadata.get_all("License-Expression") or [
        line.rpartition(" :: ")[2]
        for line in wheel.metadata.get_all("Classifier", [])
        if line.startswith("License ::")
    ]
    names = named or [text.partition("\n")[0] for text in wheel.metadata.get_all("License", [])]
    return ", ".join(names) or "see its text"


def _components(files: list[Path]) -> list[dict[str, Any]]:
    sboms = [file for file in files if file.parent.name == "sboms" and file.suffix == ".json"]
    return [each for file in sboms for each in json.loads(file.read_bytes()).get("components", [])]


def _crate(component: dict[str, Any], group: str) -> Part:
    terms = [
        each.get("expression") or each["license"].get("id", "unnamed")
        for each in component.get("licenses", [])
    ]
    licence = terms[0] if len(terms) == 1 else " AND ".join(f"({term})" for term in terms)
    name, version = component["name"], component["version"]
    source = f"the crate {name} {version} in Cargo's default registry"
    return Part(name, version, licence, group, [], component.get("author", ""), source)
