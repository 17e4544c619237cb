"""Installing a .conda file on Linux: a zip of two tar.zst, one with the files and one about them.

A file that names its own folder holds a long placeholder there, for the installer to replace.
"""

import json
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from chatmem.records.zstd import zstd

# For compiling or reading, not for running. And psql, whose line editor is not among the pins.
_UNUSED = re.compile(r"(include|man|share/(doc|man))/.*|.*\.a|lib/lib\w+san\.so.*|bin/psql")


def unpack(package: Path, prefix: Path) -> None:
    with zipfile.ZipFile(package) as archive:
        described = _described(archive)
        for tar, member in _members(archive, "pkg-"):
            if member.isdir() or _UNUSED.fullmatch(member.name):
                continue
            file = _place(prefix, member.name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            if member.issym():
                file.symlink_to(member.linkname)
            elif member.islnk():
                shutil.copy(_place(prefix, member.linkname), file)
            elif content := tar.extractfile(member):
                _write(file, content, described.get(member.name, {}), prefix)
                file.chmod(0o755 if member.mode & 0o100 else 0o644)


def _members(
    archive: zipfile.ZipFile, part: str
) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    [name] = [name for name in archive.namelist() if name.startswith(part)]
    with (
        archive.open(name) as packed,
        zstd.ZstdFile(packed) as stream,
        tarfile.open(fileobj=stream, mode="r|", bufsize=256 * 1024) as tar,
    ):
        for member in tar:
            yield tar, member


def _described(archive: zipfile.ZipFile) -> dict[str, dict[str, Any]]:
    for tar, member in _members(archive, "info-"):
        if member.name == "info/paths.json" and (content := tar.extractfile(member)):
            return {entry["_path"]: entry for entry in json.load(content)["paths"]}
    raise ValueError(f"{archive.filename} does not list its files")


def _place(prefix: Path, name: str) -> Path:
    file = prefix / name
    if not file.parent.resolve().is_relative_to(prefix.resolve()):
        raise ValueError(f"{name} lies outside its package")
    return file


def _write(file: Path, content: IO[bytes], entry: dict[str, Any], prefix: Path) -> None:
    placeholder = entry.get("prefix_placeholder", "").encode()
    with file.open("wb") as stream:
        if not placeholder:
            shutil.copyfileobj(content, stream)
        elif entry.get("file_mode") == "binary":
            stream.write(_replace_in_binary(content.read(), placeholder, bytes(prefix)))
        else:
            stream.write(content.read().replace(placeholder, bytes(prefix)))


def _replace_in_binary(content: bytes, placeholder: bytes, prefix: bytes) -> bytes:
    """Nothing may move, so each C string is filled up to its old length with zeros."""
    if len(prefix) > len(placeholder):
        raise ValueError(f"its path is over {len(placeholder)} bytes; set a shorter CHATMEM_CACHE")

    def replaced(string: re.Match[bytes]) -> bytes:
        return string[0].replace(placeholder, prefix).ljust(len(string[0]), b"\0")

    return re.sub(re.escape(placeholder) + rb"[^\0]*", replaced, content)
