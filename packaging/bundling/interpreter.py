"""The bundle's Python: conda-forge's, trimmed, and deaf to the user's own Python settings."""

import os
import shutil
import sys
from pathlib import Path

from bundling.target import SYSTEM
from bundling.tools import fill, remove, run

VERSION = "3.13"
_ON_WINDOWS = SYSTEM == "windows"
# The name has no version, because clients' settings may hold it across upgrades.
PROGRAM = "python.exe" if _ON_WINDOWS else "bin/python3"
LIBRARY = "Lib" if _ON_WINDOWS else f"lib/python{VERSION}"
EXTENSIONS = "DLLs" if _ON_WINDOWS else f"{LIBRARY}/lib-dynload"
PACKAGES = f"{LIBRARY}/site-packages"

_UNUSED_PACKAGES = "tk-* readline-* ncurses-* ld_impl_* libgomp-* _openmp_mutex-* pip-*"
_UNUSED_MODULES = "test idlelib tkinter turtle* curses ensurepip venv config-* site-packages/*"
_UNUSED_EXTENSIONS = "_tkinter* _curses* readline* _test* _ctypes_test* xx*"
_UNUSED_FILES = """conda-meta CACHEDIR.TAG etc include share man libs Scripts Tools Library *.pdb
    compiler_compat *-conda-* lib/*.a lib/pkgconfig lib/cmake lib/lib*san.* ssl/misc"""


def install(prefix: Path, downloads: Path) -> None:
    """Leaves the conda packages that it used in `downloads`."""
    # Not the free-threaded build, whose name ends in a t.
    spec = f"python {VERSION}.* *_cp{VERSION.replace('.', '')}"
    run(sys.executable, "-m", "bundling.conda", downloads, spec)
    remove(downloads, *_UNUSED_PACKAGES.split())
    run(sys.executable, "-m", "bundling.conda", downloads, "--install", prefix)
    if _ON_WINDOWS:
        # Beside the program, they are found without an activated environment's PATH.
        for library in prefix.glob("Library/bin/*.dll"):
            library.replace(prefix / library.name)
    else:
        program = (prefix / PROGRAM).resolve().replace(prefix / "python3")
        remove(prefix, "bin/*")
        program.replace(prefix / PROGRAM)
    if SYSTEM == "linux":
        # The program is linked statically, and the rest only comes along with libgcc.
        remove(prefix, "lib/libpython*", "lib/libatomic*", "lib/libitm*", "lib/libquadmath*")
        run("strip", "--strip-debug", prefix / PROGRAM, *(prefix / EXTENSIONS).glob("*.so"))
    remove(prefix, *_UNUSED_FILES.split())
    remove(prefix / LIBRARY, *_UNUSED_MODULES.split())
    remove(prefix / EXTENSIONS, *_UNUSED_EXTENSIONS.split())
    isolate(prefix)
    if SYSTEM == "linux":
        fill("sitecustomize.py", prefix / PACKAGES / "sitecustomize.py")


def isolate(prefix: Path) -> None:
    """A ._pth file fixes sys.path. Unlike a flag, it also holds for chatmem's own children."""
    folder = (prefix / PROGRAM).parent
    paths = [os.path.relpath(prefix / each, folder) for each in (LIBRARY, EXTENSIONS, PACKAGES)]
    for name in ("python", "pythonw") if _ON_WINDOWS else ("python3",):
        (folder / f"{name}._pth").write_text("\n".join([*paths, "import site\n"]))


def compile_bytecode(prefix: Path) -> None:
    for stale in list(prefix.rglob("__pycache__")):
        shutil.rmtree(stale)
    # Archives and packages do not all keep the times by which bytecode is otherwise checked.
    options = ["-q", "-f", "-j0", "--invalidation-mode=unchecked-hash", "-s", str(prefix)]
    run(prefix / PROGRAM, "-B", "-m", "compileall", *options, prefix / LIBRARY)
