"""The licences of everything that the bundle carries, in one folder with an index."""

import json
import shutil
import tempfile
from importlib.metadata import Distribution, distributions
from pathlib import Path

from rattler.package_streaming import extract, extract_tar_bz2

from bundling.tools import files_under, fill
from release import ROOT

_NOTICES = ("licen", "copying", "notice", "thirdpartynotices")


def collect(folder: Path, archives: list[Path], packages: Path, model: str) -> None:
    conda = {_from_conda(archive, folder / "conda") for archive in archives}
    wheels = {_from_wheel(each, folder / "python") for each in distributions(path=[str(packages)])}
    # The default model has the same licence as chatmem.
    (folder / "model").mkdir()
    shutil.copyfile(ROOT / "LICENSE", folder / "model/LICENSE")
    lists = {"conda": "\n".join(sorted(conda)), "python": "\n".join(sorted(wheels, key=str.lower))}
    fill("licences.txt", folder / "README.txt", model=model, **lists)


def _from_conda(archive: Path, folder: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        (extract if archive.suffix == ".conda" else extract_tar_bz2)(archive, Path(scratch))
        index = json.loads(Path(scratch, "info/index.json").read_bytes())
        for texts in (Path(scratch, "info/licenses"), Path(scratch, "share/licenses")):
            if texts.is_dir():
                shutil.copytree(texts, folder / index["name"], dirs_exist_ok=True)
    return f"{index['name']} {index['version']} ({index['build']}): {index.get('license')}"


def _from_wheel(wheel: Distribution, folder: Path) -> str:
    for entry in wheel.files or []:
        file = Path(str(entry.locate()))
        is_notice = entry.name.lower().startswith(_NOTICES) or "licenses" in entry.parts[:2]
        if is_notice and file.suffix not in (".py", ".pyc") and file.is_file():
            copy = folder.joinpath(wheel.name, *entry.parts[1:] or entry.parts)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    named = wheel.metadata.get_all("License-Expression") or [
        line.rpartition(" :: ")[2]
        for line in wheel.metadata.get_all("Classifier", [])
        if line.startswith("License ::")
    ]
    names = named or [text.partition("\n")[0] for text in wheel.metadata.get_all("License", [])]
    note = "" if files_under(folder / wheel.name) else " (its wheel has no licence file)"
    return f"{wheel.name} {wheel.version}: {', '.join(names) or 'see its files'}{note}"
