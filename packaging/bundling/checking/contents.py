"""What the built files hold, and what they must not."""

import re
from pathlib import Path

from bundling.checking.report import expect
from bundling.licences.parts import faults
from bundling.target import FOLDER, OLDEST_GLIBC, SDIST, WHEEL
from bundling.tools import empty_folder, files_under, run
from release import DIST, ROOT

# What the .deb and the .rpm depend on.
_FROM_THE_SYSTEM = re.compile(r"(lib(c|m|dl|rt|util|pthread|resolv|gcc_s|stdc\+\+)\.so|ld-linux)")
_LITTER = re.compile(r"__pycache__|node_modules|\.venv|\.git|\.hypothesis|\.\w+_cache")


def check(scratch: Path) -> None:
    """The bundle lies unpacked in `scratch`."""
    expect("SHA256SUMS is right", run("sha256sum", "--check", "SHA256SUMS", cwd=DIST))
    sources = empty_folder(scratch / "sources")
    run("tar", "-xf", SDIST, "-C", sources)
    run("python3", "-m", "zipfile", "--extract", WHEEL, sources)
    litter = [path for path in sources.rglob("*") if _LITTER.fullmatch(path.name)]
    expect("the wheel and the sdist hold no caches", not litter, litter)
    bundle = scratch / FOLDER
    files = files_under(bundle)
    telling = [file for file in (*files, *files_under(sources)) if bytes(ROOT) in file.read_bytes()]
    expect("no file names the folder it was built in", not telling, telling)
    links = [path for path in bundle.rglob("*") if path.is_symlink()]
    astray = [link for link in links if link.readlink().is_absolute() or not link.exists()]
    expect("every link is relative, and leads somewhere", not astray, astray)
    bare = [file for file in files if file.suffix == ".py" and not _has_bytecode(file)]
    expect("every module has its bytecode", not bare, bare)
    lacking = faults(bundle)
    expect(
        "every part has its licence text and, if that asks for it, a source", not lacking, lacking
    )
    _check_libraries(files, {path.name for path in (*files, *links)})


def _has_bytecode(file: Path) -> bool:
    return any(file.parent.glob(f"__pycache__/{file.stem}.*.pyc"))


def _check_libraries(files: list[Path], carried: set[str]) -> None:
    programs = [file for file in files if file.read_bytes()[:4] == b"\x7fELF"]
    listing = run("readelf", "--dynamic", "--version-info", *programs)
    needed = set(re.findall(r"\(NEEDED\).*\[(.+)\]", listing)) - carried
    missing = [name for name in needed if not _FROM_THE_SYSTEM.match(name)]
    expect("every library is carried or depended on", not missing, missing)
    newest = max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", listing)))
    enough = newest <= int(OLDEST_GLIBC.removeprefix("2."))
    expect(f"glibc {OLDEST_GLIBC} is enough (the newest symbol is of 2.{newest})", enough)
