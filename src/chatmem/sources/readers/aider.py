"""aider's Markdown history, which it appends to in each repository."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from chatmem.host.user_folders import home
from chatmem.records import limits
from chatmem.records.chat import UNKNOWN, Chat, Conversation
from chatmem.records.ids import derive_id
from chatmem.sources.draft import Draft
from chatmem.sources.reader import Bookmark, Reader, Skipped
from chatmem.sources.readers.aider_lines import SESSION, Kind, Lines
from chatmem.sources.source_file import SourceFile

_NAME = "aider"
_VERSION = 1
_FILE_NAME = ".aider.chat.history.md"
_SEARCHED_DEPTH = 3
_NO_REPOSITORIES = ("node_modules", "Library", "Pictures", "Music", "Movies", "AppData")
_MODEL = re.compile(r"(?:Main model|Models?): (\S+)")
_COMMAND = re.compile(r"/[a-z-]+(\s|$)|!|<blank>$")
_COMMAND_WITH_PROMPT = re.compile(r"/(ask|code|architect|context|help)\s+")
_ROLES = {"prompt": "user", "reply": "assistant", "output": "tool"}


class Aider(Reader):
    name = _NAME

    def recognises(self, file: SourceFile) -> bool:
        head = file.head.decode(file.encoding, errors="replace").lstrip()
        # People trim this file from the top, and can cut a session's heading off.
        trimmed = file.path.name == _FILE_NAME and "#### " in head
        return trimmed or bool(SESSION.match(head.partition("\n")[0]))

    def read(self, file: SourceFile, bookmark: Bookmark) -> Iterator[Chat | Skipped]:
        return _History(file, bookmark).read()

    def roots(self, environment: Mapping[str, str]) -> list[Path]:
        """aider has no central store, so this looks a few levels below the home directory."""
        found = []
        start = home(environment)
        for folder, subfolders, names in os.walk(start):
            deep = len(Path(folder).parts) - len(start.parts) >= _SEARCHED_DEPTH
            subfolders[:] = [] if deep else [name for name in subfolders if self.enters(Path(name))]
            found += [Path(folder, _FILE_NAME)] if _FILE_NAME in names else []
        return sorted(found)

    def enters(self, folder: Path) -> bool:
        return not folder.name.startswith(".") and folder.name not in _NO_REPOSITORIES

    def file_to_read(self, changed: Path) -> Path | None:
        return changed if changed.name == _FILE_NAME else None


@dataclass
class _Block:
    """Lines in a row by one author."""

    kind: Kind
    number: int  # Of its first line, among the session's lines that are not blank.
    lines: list[str] = field(default_factory=list)
    revision: int = 0


class _History:
    """A reply has no end mark, so the bookmark stays at the last prompt, which is read again."""

    def __init__(self, file: SourceFile, bookmark: Bookmark) -> None:
        self._file = file
        self._bookmark = bookmark
        self._session = dict(bookmark.state) or _new_session("")
        self._lines = Lines(has_endings=self._session["has_endings"])
        self._block = _Block("blank", 0)
        self._quote: list[str] = []
        self._asked_by_command = ""
        self._draft = self._new_draft()

    def read(self) -> Iterator[Chat | Skipped]:
        offset, number = self._bookmark.offset, self._bookmark.line
        with self._file.open() as stream:
            if stream.seekable():
                stream.seek(offset, io.SEEK_CUR)
            else:
                stream.read(offset)
            while raw := stream.readline(limits.RECORD_BYTES):
                line, finished = raw.decode(errors="replace").rstrip("\r\n"), raw.endswith(b"\n")
                where = f"line {number + 1}"
                if not finished and line.startswith(("#", ">")):
                    yield Skipped(where, "the last line is unfinished; end it with a line break")
                    break
                if finished and raw.decode(errors="replace").encode() != raw:
                    yield Skipped(where, "some of it is not UTF-8 text; save the file as UTF-8")
                yield from self._take_in(line, finished, offset, number)
                offset, number = offset + len(raw), number + 1
                self._file.consumed = offset
        if self._quote:
            yield Skipped(f"line {number}", "the last paragraph is unfinished; add a blank line")
        self._close_block()
        yield from self._take_session()

    def _take_in(self, line: str, finished: bool, offset: int, number: int) -> Iterator[Chat]:
        kind = self._lines.kind_of(line)
        if kind == "quote":
            self._quote.append(line)
            return
        for quoted in self._quote:
            self._extend("output" if kind == "output" else "reply", quoted, True)
        self._quote = []
        if kind == "blank":
            if self._block.kind == "prompt" and finished:
                self._close_block()
            self._block.lines.append(line)
            return
        if kind == "session" or (kind == "prompt" and self._block.kind != "prompt"):
            self._close_block()
            yield from self._take_session() if kind == "session" else self._draft.take_if_full()
            if kind == "session" or not self._asked_by_command:
                self._session["has_endings"] = self._lines.has_endings
                vars(self._bookmark).update(offset=offset, line=number, state=dict(self._session))
        if heading := kind == "session" and SESSION.match(line):
            self._session, self._asked_by_command = _new_session(heading[1]), ""
            self._draft = self._new_draft()
        else:
            self._extend(kind, line, finished)

    def _extend(self, kind: Kind, line: str, finished: bool) -> None:
        self._session["lines"] += 1
        if kind != self._block.kind:
            self._close_block()
            self._block = _Block(kind, self._session["lines"])
        if kind != "reply":
            line = re.sub("^#### ?" if kind == "prompt" else "^> ?", "", line).rstrip()
        self._block.lines.append(line)
        self._block.revision = 2 * self._session["lines"] + finished

    def _close_block(self) -> None:
        block, self._block, session = self._block, _Block("blank", 0), self._session
        text = "\n".join(block.lines).strip("\n").rstrip()
        if block.kind == "prompt":
            text = self._typed(text.strip())
        elif block.kind == "reply":
            self._asked_by_command = ""
        elif block.kind == "output":
            for named in filter(None, map(_MODEL.match, block.lines)):
                session["model"] = named[1]
        if not session["id"]:
            # Two repositories can start in the same second, so the opening lines count too.
            opening = [line.strip() for line in block.lines if line.strip()]
            opens_chat = bool(text) and block.kind == "prompt"
            for line in opening[:1] if opens_chat else opening:
                session["opening"] = derive_id(_NAME, session["opening"], line).hex
            if not opens_chat:
                return
            session["id"], session["first_model"] = session["opening"], session["model"]
            self._draft = self._new_draft()
        if text:
            self._draft.add(
                derive_id(_NAME, session["id"], block.number),
                _ROLES[block.kind],
                text,
                None,
                block.number,
                model=session["model"] if block.kind == "reply" else None,
                revision=block.revision,
            )

    def _typed(self, text: str) -> str:
        """The person's words: not a command, nor aider's second record of what /ask was given."""
        asked, self._asked_by_command = self._asked_by_command, ""
        if command := _COMMAND_WITH_PROMPT.match(text):
            self._asked_by_command = text[command.end() :]
            return self._asked_by_command
        # The second record may be only partly written.
        repeated = f"{asked}\n".startswith(f"{text}\n")
        return "" if repeated or _COMMAND.match(text) else text

    def _new_draft(self) -> Draft:
        session, path = self._session, self._file.disk_path
        provider, slash, _ = session["first_model"].partition("/")
        conversation = Conversation(
            id=derive_id(_NAME, "session", session["id"]),
            client_id=_NAME,
            model=session["first_model"] or UNKNOWN,
            provider=provider if slash else UNKNOWN,
            project=str(path.parent) if path and path.name == _FILE_NAME else None,
            source=_NAME,
            started_at=_local_time(session["started"]),
        )
        return Draft(conversation, self._file.modified, _VERSION)

    def _take_session(self) -> Iterator[Chat]:
        if self._session["id"]:
            self._draft.conversation.revision = self._session["lines"]
            yield self._draft.take()


def _new_session(started: str) -> dict[str, Any]:
    unknown = dict.fromkeys(("id", "model", "first_model"), "")
    return unknown | {"started": started, "opening": started, "lines": 0, "has_endings": False}


def _local_time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None
