"""The `packaging/list` command."""

import argparse
import shutil
from pathlib import Path

from listings.desktop_bundle import DESKTOP_BUNDLE, desktop_bundle
from listings.directories import directory_files
from listings.package_managers import package_manager_files
from listings.plugin import plugin_files
from listings.published import Files, Published, Unlistable
from release import DIST


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a release's listings into DIST/listings.")
    parser.add_argument(
        "dist", nargs="?", type=Path, default=DIST, help="holds SHA256SUMS and the wheel"
    )
    dist = parser.parse_args().dist
    try:
        files = _all_files(Published.read(dist))
    except Unlistable as refusal:
        raise SystemExit(str(refusal)) from None
    folder = dist / "listings"
    if folder.exists():
        shutil.rmtree(folder)
    for name, content in sorted(files.items()):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        print(path)


def _all_files(published: Published) -> Files:
    bundle = desktop_bundle(published)
    return {
        **package_manager_files(published),
        **plugin_files(published),
        **directory_files(published, bundle),
        DESKTOP_BUNDLE: bundle,
    }
