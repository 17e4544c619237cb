"""Build the documentation site from docs/ into dist/site/. A broken link or anchor fails it."""

import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import tomlkit

from scripts.installing import ROOT

sys.path.append(str(ROOT / "packaging"))

from release import DIST, repository

_ICON = ROOT / "src/chatmem/server/page/static/icon.svg"


def pages_address(repository_address: str) -> str | None:
    """Where GitHub Pages serves a repository's site. Another host's rule is unknown."""
    if not (match := re.fullmatch(r"https://github\.com/([^/]+)/([^/]+)", repository_address)):
        return None
    host, name = f"{match[1].lower()}.github.io", match[2]
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"


def configuration() -> str:
    project = tomllib.loads((ROOT / "zensical.toml").read_text(encoding="utf-8"))["project"]
    if source := repository():
        project["extra"] = {"social": [{"icon": "lucide/code", "link": source, "name": "Source"}]}
        if address := pages_address(source):
            project["site_url"] = address
    return tomlkit.dumps({"project": project})


def build(docs: Path, site: Path) -> None:
    # From a copy: no cache outlives the build, and a failed one leaves the last site as it was.
    with tempfile.TemporaryDirectory(prefix="chatmem-site-") as name:
        stage = Path(name)
        shutil.copytree(docs, stage / "docs")
        shutil.copy(_ICON, stage / "docs/assets")
        (stage / "zensical.toml").write_text(configuration(), encoding="utf-8")
        command = [sys.executable, "-m", "zensical", "build", "--strict"]
        if subprocess.run(command, cwd=stage).returncode:
            raise SystemExit("The site was not built, for the reason above.")
        shutil.rmtree(site, ignore_errors=True)
        shutil.copytree(stage / "dist/site", site)


if __name__ == "__main__":
    build(ROOT / "docs", DIST / "site")
    print(f"Built {DIST / 'site'}. To read it: python -m http.server -d dist/site -b 127.0.0.1")
