"""The bundle's Python: conda-forge's, trimmed, and deaf to the user's own Python settings."""

import os
import shutil
import sys
from pathlib import Path

from bundling.target import SYSTEM
from bundling.tools import remove, run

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
        gather_dlls(prefix, "Library/bin")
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
    _isolate(prefix)


def gather_dlls(prefix: Path, folder: str) -> None:
    """Beside python.exe, Windows finds them whatever PATH is."""
    for library in prefix.glob(f"{folder}/*.dll"):
        shutil.copyfile(library, prefix / library.name)


def _isolate(prefix: Path) -> None:
    """A ._pth file fixes sys.path. Unlike a flag, it also holds for chatmem's own children."""
    folder = (prefix / PROGRAM).parent
    # With no `import site`, which would add the user's own packages. So pywin32.pth goes unread.
    pywin32 = [f"{PACKAGES}/win32", f"{PACKAGES}/win32/lib"] if _ON_WINDOWS else []
    places = [LIBRARY, EXTENSIONS, PACKAGES, *pywin32]
    paths = "".join(f"{os.path.relpath(prefix / place, folder)}\n" for place in places)
    for name in ("python", "pythonw") if _ON_WINDOWS else ("python3",):
        (folder / f"{name}._pth").write_text(paths)


def compile_bytecode(prefix: Path) -> None:
    for stale in list(prefix.rglob("__pycache__")):
        shutil.rmtree(stale)
    # Archives and packages do not all keep the times by which bytecode is otherwise checked.
    options = ["-q", "-f", "-j0", "--invalidation-mode=unchecked-hash", "-s", str(prefix)]
    run(prefix / PROGRAM, "-B", "-m", "compileall", *options, prefix / LIBRARY)
