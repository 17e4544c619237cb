"""The licences of conda packages, and the recipes of those whose licence asks for source."""

import json
import re
import shutil
import tempfile
from pathlib import Path

from rattler.package_streaming import extract, extract_tar_bz2

from bundling.licences.parts import Part, asks_for_source
from bundling.tools import files_under

_GROUP = "Python, Postgres and their libraries, as conda-forge builds them"
# As conda-build and as rattler-build leave it.
_RECIPES = ("meta.yaml", "rendered_recipe.yaml")
_SOURCES = re.compile(r"^(?:source|finalized_sources):\n((?:[ -].*\n)+)", re.M)


def part(archive: Path, licences: Path) -> Part:
    with tempfile.TemporaryDirectory() as scratch:
        (extract if archive.suffix == ".conda" else extract_tar_bz2)(archive, Path(scratch))
        index = json.loads(Path(scratch, "info/index.json").read_bytes())
        folder = licences / "conda" / index["name"]
        for texts in (Path(scratch, "info/licenses"), Path(scratch, "share/licenses")):
            if texts.is_dir():
                shutil.copytree(texts, folder, dirs_exist_ok=True)
        version = f"{index['version']} ({index['build']})"
        found = Part(index["name"], version, index.get("license", ""), _GROUP, files=[archive.name])
        found.texts = [file.relative_to(licences).as_posix() for file in files_under(folder)]
        recipe, kept = Path(scratch, "info/recipe"), f"recipes/{index['name']}"
        if asks_for_source(found.licence) and (addresses := _source_addresses(recipe)):
            shutil.copytree(recipe, licences / kept, dirs_exist_ok=True)
            found.source = f"{', '.join(addresses)}, with the patches and scripts in {kept}/"
    return found


def _source_addresses(recipe: Path) -> list[str]:
    for file in filter(Path.is_file, map(recipe.joinpath, _RECIPES)):
        if sources := _SOURCES.search(file.read_text(encoding="utf-8")):
            return list(dict.fromkeys(re.findall(r"(?:https?|ftp)://[^\s'\"]+", sources[1])))
    return []
