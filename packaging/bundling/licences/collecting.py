"""Writing a bundle's licences folder. A part without its text or its source ends the build."""

from importlib.metadata import distributions
from pathlib import Path

from bundling.interpreter import PACKAGES
from bundling.licences import from_conda, from_npm, from_wheels
from bundling.licences.parts import (
    FOLDER,
    Part,
    asks_for_source,
    faults,
    identifiers,
    write_index,
)
from bundling.target import WORK
from bundling.tools import empty_folder, fill
from release import repository


def collect(bundle: Path, archives: list[Path], model: Path) -> None:
    folder, packages = empty_folder(bundle / FOLDER), bundle / "python" / PACKAGES
    name = model.name.rpartition("-")[0].replace("--", "/")
    group = "The embedding model, an ONNX export of sentence-transformers/all-MiniLM-L6-v2"
    parts = [Part(name, model.name.rpartition("-")[2], "Apache-2.0", group, files=[model.name])]
    # Python and Postgres have some packages in common.
    by_name = {archive.name: archive for archive in archives}
    parts += [from_conda.part(by_name[name], folder) for name in sorted(by_name)]
    for wheel in sorted(distributions(path=[str(packages)]), key=lambda each: each.name.lower()):
        parts += from_wheels.parts(wheel, folder)
    if (packages / "mermaidx").is_dir():
        parts += from_npm.mermaid_parts(packages / "mermaidx/assets/mermaid.js", folder, WORK)
    standard = from_npm.standard_texts(WORK)
    for part in parts:
        add_standard_texts(part, standard, folder)
    write_index(bundle, parts)
    contact = repository() or "the place from which you got this bundle"
    fill("licences.txt", folder / "README.txt", contact=contact, parts=_listing(parts))
    if found := faults(bundle):
        raise SystemExit("\n".join([*found, "See packaging/bundling/licences/wheels.toml."]))


def add_standard_texts(part: Part, standard: dict[str, str], folder: Path) -> None:
    """Where it has no text. Also beside a copyleft one, which may be only a rider to the GPL."""
    if part.texts and not asks_for_source(part.licence):
        return
    names = identifiers(part.licence)
    if any(name.startswith("LGPL-3.0") for name in names):
        names.append("GPL-3.0-only")
    if not all(name in standard for name in names):
        return
    for name in names:
        file = folder / f"standard/{name}.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text(standard[name], encoding="utf-8")
        part.texts.append(f"standard/{file.name}")


def _listing(parts: list[Part]) -> str:
    groups: dict[str, list[str]] = {}
    for part in parts:
        lines = groups.setdefault(part.group, [part.group, "=" * len(part.group)])
        lines.append(f"{part.name} {part.version}".strip() + f": {part.licence}")
        if part.authors:
            lines.append(f"    By {part.authors}")
        lines.append(f"    Text: {', '.join(part.texts)}")
        if asks_for_source(part.licence):
            lines.append(f"    Source: {part.source}")
    return "\n\n".join("\n".join(lines) for lines in groups.values())
