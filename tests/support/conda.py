"""Small conda packages."""

import hashlib
import io
import json
import tarfile
import zipfile

import zstandard

PLACEHOLDER = b"/opt/" + b"placehold_" * 25


def conda_package(folder, name, version, files, info=None):
    """A file's content is bytes. Text is the target of a link."""
    index = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": "noarch"}
    paths = {"paths_version": 1, "paths": [_entry(*each) for each in files.items()]}
    described = {"info/index.json": index, "info/paths.json": paths}
    info = {path: json.dumps(each).encode() for path, each in described.items()} | (info or {})
    package = folder / f"{name}-{version}-0.conda"
    with zipfile.ZipFile(package, "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        archive.writestr(f"pkg-{package.stem}.tar.zst", _packed(files))
        archive.writestr(f"info-{package.stem}.tar.zst", _packed(info))
    return package


def _entry(path, content):
    if isinstance(content, str):
        return {"_path": path, "path_type": "softlink"}
    entry = {"_path": path, "path_type": "hardlink", "size_in_bytes": len(content)}
    entry["sha256"] = hashlib.sha256(content).hexdigest()
    if PLACEHOLDER in content:
        entry["prefix_placeholder"] = PLACEHOLDER.decode()
        entry["file_mode"] = "binary" if b"\0" in content else "text"
    return entry


def _packed(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.mode = 0o755 if path.startswith("bin/") else 0o644
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                tar.addfile(member)
            else:
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return zstandard.compress(buffer.getvalue())
