"""Installing this checkout into a virtual environment, with the standard library alone."""

import os
import shutil
import subprocess
import sys
import threading
import time
from hashlib import sha256
from pathlib import Path

from scripts import pip_settings
from scripts.steps import run_step

ROOT = Path(__file__).resolve().parent.parent
_PYTHON = f"python3.{sys.version_info.minor}"
_UV = "uv>=0.9,<1"
_HAS_RECENT_PIP = "import pip; assert [int(n) for n in pip.__version__.split('.')[:2]] >= [22, 3]"

Command = list[str | Path]


def install_for_use(venv: Path) -> Path:
    """A copy that outlives the checkout. Returns the `chatmem` program."""
    if not _succeeds(program(venv, "python"), "-c", ""):
        _create(venv, "--without-pip")
    # Python compiles a module when it first loads it, and most modules are never loaded.
    compiles = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
    project = f"{ROOT}[diagrams]"
    _install(
        venv,
        for_uv=["--reinstall-package=chatmem", *["--compile-bytecode"] * compiles, project],
        for_pip=["--compile" if compiles else "--no-compile", project],
    )
    return program(venv, "chatmem")


def install_for_development(extras: str) -> Path:
    """An editable install in .venv, with the newest versions allowed. Returns its Python."""
    venv, wanted = ROOT / ".venv", set(extras.split(","))
    # So that a second run on the same day does not ask the index again.
    project = sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = f"{time.strftime('%Y-%m-%d')} {ROOT} {project}"
    notes = [venv / f"installed-{extra}" for extra in wanted]
    if not all(note.is_file() and note.read_text() == stamp for note in notes):
        if not _succeeds(program(venv, "python"), "-c", ""):
            _create(venv, "--without-pip")
        # With pip, which the tests and a developer use.
        editable: Command = ["--upgrade", "--editable", f"{ROOT}[{extras}]", "pip"]
        _install(venv, for_uv=editable, for_pip=["--upgrade-strategy=eager", *editable]).join()
        for note in notes:
            note.write_text(stamp)
    return program(venv, "python")


def program(venv: Path, name: str) -> Path:
    return venv / f"Scripts/{name}.exe" if sys.platform == "win32" else venv / "bin" / name


def _install(venv: Path, for_uv: Command, for_pip: Command) -> threading.Thread:
    """With uv, which is several times as fast, or else with pip. Returns the cleaning up."""
    print(f"Installing chatmem into {venv}", file=sys.stderr, flush=True)
    # On the same disk, so that uv can link its files into place.
    scratch = venv / "installing"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        pip = _pip(program(venv, "python"), scratch)
        if not _install_with_uv(venv, for_uv, pip, scratch):
            _install_with_pip(venv, for_pip, pip)
    finally:
        # It has thousands of files, so the caller goes on meanwhile. Python waits as it exits.
        removal = threading.Thread(target=shutil.rmtree, args=[scratch, True])
        removal.start()
    return removal


def _install_with_pip(venv: Path, arguments: Command, pip: Command | None) -> None:
    if pip is None:
        raise SystemExit(
            "This Python has neither ensurepip nor a recent pip, so it cannot install anything. "
            f"On Debian or Ubuntu, run `sudo apt install {_PYTHON}-venv`, then try again."
        )
    command = [*pip, "--python", program(venv, "python"), "install", *arguments]
    output = run_step("Installing the packages with pip", command)
    if output is not None:
        raise SystemExit(f"{output[-4000:]}\npip could not install chatmem, as it says above.")


def _install_with_uv(venv: Path, arguments: Command, pip: Command | None, scratch: Path) -> bool:
    uv = shutil.which("uv")
    variables: dict[str, str] | None = {}
    if pip:
        # Side by side, since each takes pip a second just to start.
        with subprocess.Popen([*pip, "config", "list"], stdout=subprocess.PIPE, text=True) as asked:
            uv = uv or _fetch_uv(pip, scratch / "uv")
            listing = asked.communicate()[0]
        variables = None if asked.returncode else pip_settings.for_uv(listing)
    if variables is None:
        return False
    if not uv:
        return False
    command: Command = [uv, "pip", "install", "--python", program(venv, "python"), *arguments]
    env = os.environ | variables | {"UV_CACHE_DIR": str(scratch / "cache")}
    output = run_step("Installing the packages", command, env)
    if output is not None:
        print(output[-1000:], file=sys.stderr)
    return output is None


def _fetch_uv(pip: Command, folder: Path) -> str | None:
    options: Command = ["--no-compile", "--no-cache-dir", "--no-deps", "--only-binary=:all:"]
    command = [*pip, "install", *options, "--disable-pip-version-check", "--target", folder, _UV]
    run_step("Fetching uv", command)
    return shutil.which("uv", path=folder / "bin")


def _pip(python: Path, scratch: Path) -> Command | None:
    """A pip that can install for `python`. Since 22.3, it may lie in another environment."""
    for each in (python, sys.executable):
        if _succeeds(each, "-c", _HAS_RECENT_PIP):
            return [each, "-m", "pip"]
    # Debian ships ensurepip apart.
    if _succeeds(sys.executable, "-c", "import ensurepip"):
        _create(scratch / "pip")
        return [program(scratch / "pip", "python"), "-m", "pip"]
    return None


def _create(venv: Path, *options: str) -> None:
    if subprocess.run([sys.executable, "-m", "venv", *options, venv]).returncode:
        raise SystemExit(f"Could not set up {venv}, for the reason above.")


def _succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


if __name__ == "__main__":
    install_for_development("test,lint")
