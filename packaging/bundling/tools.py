"""Running programs and handling folders, for every step of a build."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

FILES = Path(__file__).with_name("files")


def run(*command: str | Path, **options: Any) -> str:
    """Its output. A failure ends the build."""
    done = attempt(*command, **options)
    if done.returncode:
        words = " ".join(map(str, command))[:400]
        raise SystemExit(f"`{words}` failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def attempt(*command: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    options = {"input": "", "timeout": 3600, **options}
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )


def require(**packages: str) -> None:
    """Each program, with _ for any -, and the Debian package that has it."""
    missing = {
        package
        for program, package in packages.items()
        if not (shutil.which(program) or shutil.which(program.replace("_", "-")))
    }
    if missing:
        raise SystemExit(f"Programs are missing: apt-get install {' '.join(sorted(missing))}")


def remove(folder: Path, *patterns: str) -> None:
    for path in [found for pattern in patterns for found in folder.glob(pattern)]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def empty_folder(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def link_tree(source: Path, destination: Path) -> None:
    shutil.copytree(source, destination, symlinks=True, copy_function=os.link)


def fill(template: str, destination: Path, **values: object) -> Path:
    """Write one of FILES, with each @NAME@ replaced."""
    text = (FILES / template).read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name.upper()}@", str(value))
    destination.parent.mkdir(parents=True, exist_ok=True)
    ending = "\r\n" if destination.suffix == ".cmd" else "\n"
    destination.write_text(text, encoding="utf-8", newline=ending)
    if text.startswith("#!"):
        destination.chmod(0o755)
    return destination
