"""A folder of notes. Writing one again keeps whatever the user did to its file."""

import hashlib
import json
import os
import re
from pathlib import Path

from chatmem.host.files import replacing
from chatmem.notes import markdown_text
from chatmem.notes.document import Page
from chatmem.notes.summary import STATUSES
from chatmem.records.errors import Unavailable
from chatmem.records.text import head_bytes

_FRONT_MATTER = re.compile(r"\A---\n(.*?)^---\n", re.DOTALL | re.MULTILINE)
_OURS = re.compile(
    r"^<!-- chatmem (\w+): write above this line, or below the last -->\n\n(.*?)"
    r"\n\n<!-- end of chatmem \1 -->$",
    re.DOTALL | re.MULTILINE,
)
_OUR_STATUS = re.compile(rf"status: \W?({'|'.join(STATUSES)})\W*$")
# What a file system or an Obsidian link cannot hold.
_NOT_IN_A_NAME = re.compile(r"[\\/:*?\"<>|#^\[\]\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NAME_BYTES = 120
_FRONT_MATTER_BYTES = 32_768


def find(folder: Path, page: Page, earlier: str | None) -> Path | None:
    """The page's file in this folder, even if the user has moved or renamed it there."""
    path = Path(os.path.normpath(earlier or ""))
    if path.is_relative_to(folder) and path.suffix == ".md" and path.is_file():
        return path
    for path in sorted(folder.rglob("*.md")) if earlier else []:
        # Obsidian keeps deleted notes in .trash.
        is_aside = " (edited " in path.name or "/." in f"/{path.relative_to(folder).as_posix()}"
        if path.is_file() and not is_aside and _is_page_of(path, page):
            return path
    return None


def write(folder: Path, page: Page, existing: Path | None) -> tuple[Path, Path | None]:
    """The file, and a copy of the earlier one if the user had changed our part of it."""
    name = " ".join(_NOT_IN_A_NAME.sub(" ", page.summary.title).split()).strip(". ")
    path = existing or folder / f"{head_bytes(name, _NAME_BYTES)} {page.conversation.id.hex[:8]}.md"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        raw = path.read_bytes() if path.exists() else b""
        text, was_edited = _merged(_decoded(raw), page)
        copy = None
        if was_edited:
            copy = path.with_stem(f"{path.stem} (edited {_checksum(raw)})")
            with replacing(copy) as file:
                file.write(raw)
        with replacing(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise Unavailable(
            f"cannot write in {folder}: {error.strerror}. "
            "Choose another place with `chatmem notes folder PATH`."
        ) from None
    return path, copy


def _is_page_of(path: Path, page: Page) -> bool:
    try:
        with path.open("rb") as file:
            front = _FRONT_MATTER.match(_decoded(file.read(_FRONT_MATTER_BYTES)))
    except OSError:
        return False
    return bool(front and re.search(rf"^conversation: \W?{page.conversation.id}", front[1], re.M))


def _decoded(raw: bytes) -> str:
    return raw.decode(json.detect_encoding(raw), "replace").replace("\r\n", "\n")


def _merged(earlier: str, page: Page) -> tuple[str, bool]:
    front = _FRONT_MATTER.match(earlier)
    rest = earlier[front.end() :] if front else earlier
    ours = markdown_text.properties(page)
    # An entry is a line, with the indented, listed or blank lines after it.
    entries = re.findall(r"^\S.*\n(?:(?:[ \t-].*)?\n)*", front[1] if front else "", re.MULTILINE)
    if any(each.startswith("status:") and not _OUR_STATUS.match(each) for each in entries):
        ours.pop("status", None)
    theirs = [e for e in entries if e.partition(":")[0] not in ours and not _OUR_STATUS.match(e)]
    header = "".join(["---\n", *(f"{name}: {v}\n" for name, v in ours.items()), *theirs, "---\n"])
    body = markdown_text.body(page)
    checksum = _checksum(body.encode())
    managed = (
        f"<!-- chatmem {checksum}: write above this line, or below the last -->"
        f"\n\n{body}\n\n<!-- end of chatmem {checksum} -->"
    )
    if not (found := _OURS.search(rest)):
        return f"{header}{managed}\n", bool(rest.strip())
    merged = header + rest[: found.start()] + managed + rest[found.end() :]
    return merged, found[1] != _checksum(found[2].encode())


def _checksum(content: bytes) -> str:
    # Editors trim the ends of lines.
    return hashlib.sha256(b"\n".join(map(bytes.rstrip, content.split(b"\n")))).hexdigest()[:12]
