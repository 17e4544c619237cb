"""Putting the bundle's folder together."""

import json
import os
import shutil
import sys
from pathlib import Path

from bundling import interpreter
from bundling.licences.collecting import collect
from bundling.target import MACHINE, OLDEST_GLIBC, OLDEST_MACOS, SYSTEM, WHEEL, WORK
from bundling.tools import empty_folder, files_under, fill, remove, run
from release import ROOT

_ASK_CHATMEM = Path(__file__).with_name("ask_chatmem.py")


def assemble(bundle: Path) -> None:
    prefix = empty_folder(bundle) / "python"
    downloads = empty_folder(WORK / "python") / "packages"
    interpreter.install(prefix, downloads)
    _install_chatmem(prefix)
    caches = WORK / "models", WORK / "postgres"
    answer = run(prefix / interpreter.PROGRAM, "-B", "-P", _ASK_CHATMEM, *caches)
    pinned, specs, *folders = json.loads(answer)
    model, models, postgres = map(Path, folders)
    shutil.copytree(model, models / model.name, ignore=shutil.ignore_patterns(".*"))
    if pinned:
        empty_folder(postgres)
        for file in pinned:
            shutil.copy(file, postgres)
    else:
        run(sys.executable, "-m", "bundling.conda", postgres, *specs)
    interpreter.compile_bytecode(prefix)
    launcher = "chatmem.cmd" if SYSTEM == "windows" else "chatmem"
    fill(launcher, bundle / "bin" / launcher)
    shutil.copyfile(ROOT / "LICENSE", bundle / "LICENSE")
    archives = [*downloads.iterdir(), *postgres.iterdir()]
    collect(bundle, archives, model)
    for file in files_under(bundle):
        file.chmod(0o755 if file.stat().st_mode & 0o100 else 0o644)


def _install_chatmem(prefix: Path) -> None:
    machine = MACHINE.replace("arm64", "aarch64")
    system = {
        "linux": f"manylinux_{OLDEST_GLIBC.replace('.', '_')}",
        "macos": "apple-darwin",
        "windows": "pc-windows-msvc",
    }[SYSTEM]
    packages = prefix / interpreter.PACKAGES
    run(
        *(sys.executable, "-m", "uv", "pip", "install", f"{WHEEL}[diagrams]", "--target", packages),
        *("--python", sys.executable, "--python-version", interpreter.VERSION),
        *("--python-platform", f"{machine}-{system}", "--only-binary=:all:", "--link-mode=copy"),
        *("--cache-dir", WORK / "wheels", "--refresh-package=chatmem"),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
    )
    interpreter.gather_dlls(prefix, f"{interpreter.PACKAGES}/pywin32_system32")
    # These name the machine that builds.
    remove(packages, "bin", ".lock", "*.dist-info/direct_url.json", "*.dist-info/uv_cache.json")
    # The second is for C programs: the Python module has its own copy.
    remove(packages, "numpy/**/tests", "onnxruntime/capi/libonnxruntime.so.*")
