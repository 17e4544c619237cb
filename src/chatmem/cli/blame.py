"""`chatmem blame`."""

import os
import re
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from chatmem.cli import terminal
from chatmem.cli._root import AsJson, root
from chatmem.cli.filters import whole_if_relative
from chatmem.cli.hits import SHORT_ID
from chatmem.cli.opening import open_memory
from chatmem.cli.reading import name_of
from chatmem.cli.styled import print_line
from chatmem.records.errors import InvalidInput
from chatmem.records.text import counted, inert, one_line
from chatmem.rpc.api import Api, Json

_PROOFS = {
    "text": "its edit added the line",
    "part": "its edit added a part of the line",
    "commit": "it made the line's commit",
}
_LISTED_FILES = 20


@root.command("blame")
def blame(
    place: Annotated[
        str, Argument(metavar="PATH[:LINE]", help="A file here, a whole path, or a path's end.")
    ],
    limit: Annotated[int, Option("--limit", "-n", help="How many chats, at most 200.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show the chats that wrote a file or a line, what was asked, and the reason given."""
    file, line = parse_place(place)
    api = open_memory()
    request: Json = {"file": file, "limit": limit}
    result = _blame_line(api, request, line) if line else api.post("blame", request)
    if as_json:
        terminal.print_json(result)
    else:
        _print_blame(result)


def parse_place(place: str) -> tuple[str, int | None]:
    """A name may itself end in a colon and digits, so a file that is here comes first."""
    if not place.strip():
        raise BadParameter("give a file's path, or its end.")
    file, line = place, None
    # A compiler adds the column.
    for _ in ("column", "line"):
        numbered = re.fullmatch(r"(.+):([0-9]{1,9})", file, re.DOTALL)
        if numbered and not os.path.exists(whole_if_relative(file)):
            file, line = numbered[1], int(numbered[2])
    if line == 0:
        raise BadParameter("lines are counted from 1.")
    file = whole_if_relative(file)
    if os.path.isdir(file):
        raise BadParameter("that is a folder. Name a file, or use `chatmem list --project`.")
    return os.path.abspath(file) if os.path.exists(file) else file, line


def _blame_line(api: Api, request: Json, line: int) -> Json:
    from chatmem.work.blame import git
    from chatmem.work.blame.records import lines_of

    if not os.path.isfile(request["file"]):
        whole = api.post("blame", request)
        file = _only_file_here(whole)
        if not file:
            why = "the path fits several files" if whole["files"][1:] else "the file is not here"
            finding = f"There is no proof for line {line}, as {why}. {whole['finding']}"
            return whole | {"finding": finding, "proof": [], "line": {"number": line}}
        request = request | {"file": file}
    real = Path(os.path.realpath(request["file"]))
    content = _text_of(real)
    lines = lines_of(content)
    if line > len(lines):
        raise InvalidInput(f"{real} has only {counted(len(lines), 'line')}. Name one of those.")
    request = request | {"line": line, "content": content}
    about: Json = {"number": line, "text": lines[line - 1].removesuffix("\r")}
    try:
        origin = git.origin_of(real, content, line)
        about |= {name: value for name, value in vars(origin).items() if value}
        # A repository that uses SHA-256 has longer hashes than the filter takes.
        request |= {"commit": origin.commit[:40], "earlier_file": origin.earlier_file}
        request["committed_at"] = origin.committed_at
    except git.NoCommit as why_not:
        about["no_commit"] = str(why_not)
    return api.post("blame", request) | {"line": about}


def _only_file_here(whole: Json) -> str | None:
    from chatmem.host.same_file import is_local

    files: list[str] = whole["files"]
    if os.path.isabs(whole["file"]) or len(files) != 1:
        return None
    return files[0] if is_local(files[0]) and os.path.isfile(files[0]) else None


def _text_of(file: Path) -> str:
    from chatmem.work.blame.records import LARGEST_FILE

    with file.open("rb") as opened:
        raw = opened.read(LARGEST_FILE + 1)
    if len(raw) > LARGEST_FILE or b"\0" in raw:
        fault = "is not UTF-8 text" if b"\0" in raw else f"is over {terminal.size(LARGEST_FILE)}"
        raise InvalidInput(f"{file} {fault}. Leave out the line, to blame the whole file.")
    return raw.decode("utf-8-sig", "replace")


def _print_blame(result: Json) -> None:
    if "line" in result:
        _print_line(result["file"], result["line"])
    print(inert(result["finding"]))
    if len(result["files"]) > 1:
        _print_paths("Give more of the path to choose one:", result["files"])
    for chat in result["chats"]:
        _print_chat(chat, result["file"])
    if result["read_by"]:
        print("\nThese only read it:")
        for info in result["read_by"]:
            print(f"  {_heading(info, info['updated_at'])}")
    if result["namesakes"]:
        _print_paths("\nChats changed other files of that name:", result["namesakes"])
    if result["chats"]:
        terminal.warn("\nTo read around a message: chatmem show CHAT --around MESSAGE")
    if result["more"]:
        terminal.warn(f"Left out: {counted(result['more'], 'older chat')}. Raise --limit.")


def _print_line(file: str, line: Json) -> None:
    if "text" in line:
        print(f"{one_line(file, 1000)}:{line['number']}: {one_line(line['text'])}")
    if "commit" in line:
        print(f"Commit {line['commit'][:10]}: {one_line(line.get('summary', ''))}")
    if "earlier_file" in line:
        print(f"The file was then {one_line(line['earlier_file'], 1000)}")
    if "no_commit" in line:
        print(inert(line["no_commit"]))


def _print_paths(heading: str, paths: list[str]) -> None:
    print(heading)
    for path in paths[:_LISTED_FILES]:
        print(f"  {one_line(path, 1000)}")
    if len(paths) > _LISTED_FILES:
        print(f"  …and {len(paths) - _LISTED_FILES:,} more; --json lists them all.")


def _heading(info: Json, time: str) -> str:
    client = one_line(info["client_id"], 30)
    return f"{info['id'][:SHORT_ID]}  {terminal.local_time(time)}  {client}  {name_of(info)}"


def _print_chat(chat: Json, file: str) -> None:
    info = chat["conversation"]
    latest = chat["edits"][0] if chat["edits"] else chat["commit"]
    print_line((f"\n{_heading(info, latest['created_at'])}", "bold"))
    if chat["proof"]:
        _print_row("Proof", "; ".join(_PROOFS[each] for each in chat["proof"]))
    for edit in chat["edits"]:
        said = _at(edit)
        if edit["edit_count"] > 1:
            said += f", the first of {edit['edit_count']:,}"
        _print_row("Edit", said)
        if edit["path"] != file:
            print(f"    {'File':<8}{one_line(edit['path'], 1000)}")
            file = edit["path"]
        _print_causes(edit, info["id"])
    if earlier := chat["edit_count"] - sum(edit["edit_count"] for edit in chat["edits"]):
        _print_row("Earlier", counted(earlier, "more edit"))
    if "commit" in chat:
        _print_row("Commit", _at(chat["commit"]))
        if not chat["edits"]:
            _print_causes(chat["commit"], info["id"])
    if "resume" in info:
        print(f"  {'Resume':<10}{inert(info['resume'])}")


def _at(call: Json) -> str:
    return f"[{call['message_id'][:SHORT_ID]}] {terminal.local_time(call['created_at'])}"


def _print_causes(call: Json, conversation_id: str) -> None:
    for label, name in (("  Asked", "request"), ("  Said", "reason")):
        quotation = call.get(name)
        if not quotation:
            _print_row(label, f"(no {name} is stored)")
            continue
        where = quotation["message_id"][:SHORT_ID]
        if quotation["conversation_id"] != conversation_id:
            where += f" in {quotation['conversation_id'][:SHORT_ID]}"
        if name == "reason" and call["reason_came_after"]:
            where += ", afterwards"
        _print_row(label, f"[{where}] {inert(quotation['text'])}")


def _print_row(label: str, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"  {label:<10}", subsequent_indent=" " * 12))
