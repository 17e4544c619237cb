"""The bundle as a tarball or a zip."""

import tarfile
import zipfile
from pathlib import Path

from bundling.tools import files_under


def write_archive(bundle: Path, archive: Path, quick: bool) -> None:
    level = 1 if quick else 6
    if archive.suffix == ".zip":
        with zipfile.ZipFile(
            archive, "w", zipfile.ZIP_DEFLATED, compresslevel=level, strict_timestamps=False
        ) as zipped:
            for file in files_under(bundle):
                zipped.write(file, file.relative_to(bundle.parent))
    else:
        with tarfile.open(archive, "w:gz", compresslevel=level) as tar:
            tar.add(bundle, bundle.name, filter=_owned_by_root)


def _owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    # A fraction would cost each file a header of its own.
    member.mtime = int(member.mtime)
    return member
