"""The two ways in which Cline and Roo write a chat: as the panel shows it, and for the model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from chatmem.records.chat import UNKNOWN, Chat
from chatmem.records.times import time_or_none
from chatmem.sources.documents import embedded_object
from chatmem.sources.fields import (
    at,
    joined_text,
    keyword,
    list_of,
    objects_in,
    text_of,
    tool_call_text,
)
from chatmem.sources.json_stream import Record
from chatmem.sources.markup import inside, without_spans
from chatmem.sources.own_traffic import OwnCalls, is_own_call
from chatmem.sources.reader import Skipped
from chatmem.sources.turns import Part, Turns, milliseconds

# What the assistant says through a tool, by the field that holds the words.
_ASKED = {"followup": "question", "plan_mode_respond": "response", "act_mode_respond": "response"}
_SPOKEN = {
    "ask_followup_question": "question",
    "attempt_completion": "result",
    "plan_mode_respond": "response",
}
_CALLS = ("tool", "command", "use_mcp_server", "browser_action")
_RESULTS = ("command_output", "mcp_server_response")
_TYPED = ("task", "user_message", "feedback", "answer", "user_input")
_INJECTED = ("environment_details", "system-reminder", "file_content", "folder_content")
_XML_CALL = re.compile(r"^<([a-z]+(?:_[a-z]+)+)>$", re.MULTILINE)
_RESULT_HEADING = re.compile(r"\[[^\n]*\] Result:")


def read_panel(
    turns: Turns, records: Iterable[Record | Skipped], *, delegated: bool
) -> Iterator[Chat | Skipped]:
    """`delegated` is for a subtask, whose first prompt was written by a model."""
    conversation = turns.conversation
    uses: Counter[int] = Counter()
    after_own_call = False
    for record in records:
        if isinstance(record, Skipped):
            yield record
            continue
        entry = record.value
        if not isinstance(entry, dict) or not isinstance(entry.get("text"), str | None):
            yield Skipped(f"entry {record.number + 1}", "it has no readable text")
            continue
        kind, text = keyword(entry.get("say") or entry.get("ask")), text_of(entry.get("text"))
        if kind == "task" or (kind == "text" and record.number == 0):
            parts = [Part("said", "tool" if delegated else "user", text)]
        elif kind in _CALLS:
            name, arguments = _call(kind, text)
            after_own_call = is_own_call(name, arguments)
            hidden = after_own_call or entry.get("partial")
            parts = [] if hidden else [Part("call", "tool", tool_call_text(name, arguments))]
        elif kind in _RESULTS:
            parts = [] if after_own_call else [Part("result", "tool", text)]
        else:
            parts = _said(entry, kind, text)
        if conversation.provider == UNKNOWN:
            conversation.provider = text_of(at(entry, "modelInfo", "providerId")) or UNKNOWN
        # The time is the only id, and two entries can share a millisecond.
        time = time_or_none(entry.get("ts"))
        uses[stamp := milliseconds(time)] += 1
        yield from turns.add(
            [str(conversation.id), stamp, uses[stamp]],
            [part._replace(revision=int(not entry.get("partial"))) for part in parts],
            time,
            text_of(at(entry, "modelInfo", "modelId")),
        )
    yield from turns.finish()


def _said(entry: dict[str, Any], kind: str, text: str) -> list[Part]:
    if kind == "user_feedback":
        return [Part("said", "user", text)]
    if kind in ("text", "completion_result"):
        text = without_spans(text, ("thinking",)).removesuffix("HAS_CHANGES")
        streaming = entry.get("partial")
        return [Part("said", "assistant", text.partition("<thinking>")[0] if streaming else text)]
    if kind not in _ASKED:
        return []
    fields = embedded_object(text)
    question = text_of(fields.get(_ASKED[kind])) if fields else text
    # An option that the person picked is recorded only here.
    return [
        Part("said", "assistant", question),
        Part("picked", "user", text_of(fields.get("selected"))),
    ]


def _call(kind: str, text: str) -> tuple[str, object]:
    if kind == "command":
        return "execute_command", {"command": text.removesuffix("REQ_APP")}
    fields = embedded_object(text)
    if kind == "use_mcp_server":
        name = f"{text_of(fields.get('serverName'))}/{text_of(fields.get('toolName'))}"
        return name, embedded_object(fields.get("arguments")) or fields.get("uri")
    return text_of(fields.pop("tool", None)) or kind, fields or text


def read_model_messages(
    turns: Turns, records: Iterable[Record | Skipped], *, delegated: bool
) -> Iterator[Chat | Skipped]:
    own = OwnCalls({})
    for record in records:
        if isinstance(record, Skipped):
            yield record
            continue
        message = record.value
        role, content = keyword(at(message, "role")), at(message, "content")
        if role == "system" or at(message, "isSummary") or at(message, "type") == "reasoning":
            continue
        if role not in ("user", "assistant", "tool") or not isinstance(content, list | str):
            yield Skipped(f"message {record.number + 1}", "it has no readable content")
            continue
        blocks = objects_in(content) or [{"type": "text", "text": content}]
        if role == "assistant":
            said, tools = _from_assistant(blocks, own)
        else:
            said, tools = _from_user(blocks, own)
        author = "tool" if role == "user" and delegated else role
        parts = [Part(str(index), "tool", text) for index, text in enumerate(tools)]
        yield from turns.add(
            [str(turns.conversation.id), text_of(message.get("id")) or record.number],
            [Part("said", author, "\n\n".join(filter(str.strip, said))), *parts],
            time_or_none(message.get("ts")),
            text_of(at(message, "modelInfo", "id")),
        )
    yield from turns.finish()


def _from_assistant(blocks: list[dict[str, Any]], own: OwnCalls) -> tuple[list[str], list[str]]:
    text = without_spans(joined_text(blocks), ("thinking",))
    # Before models had tool calls, these were written as XML in the reply.
    names = tuple(dict.fromkeys(_XML_CALL.findall(text)))
    said = [without_spans(text, names)]
    tools: list[str] = []
    for name in names:
        call = inside(text, name) or ""
        arguments = {"command": inside(call, "command")}
        if name in _SPOKEN:
            said.append(inside(call, _SPOKEN[name]) or "")
        elif call and not is_own_call(inside(call, "server_name"), arguments):
            tools.append(tool_call_text(name, call))
    for block in blocks:
        name, given = text_of(block.get("name")), block.get("input")
        if name in _SPOKEN:
            said.append(text_of(at(given, _SPOKEN[name])))
        elif block.get("type") == "tool_use":
            qualified = f"{text_of(at(given, 'server_name'))}/{name}"
            # The command line's shell tool takes several commands at once.
            commands = "\n".join(map(str, list_of(at(given, "commands"))))
            checked = {"command": commands} if commands else given
            if not own.is_call(text_of(block.get("id")), qualified, checked):
                tools.append(tool_call_text(name, given))
    return said, tools


def _from_user(blocks: list[dict[str, Any]], own: OwnCalls) -> tuple[list[str], list[str]]:
    """The person's answers arrive inside tool results, and old results as the person's text."""
    said: list[str] = []
    tools: list[str] = []
    after_heading = False
    for block in blocks:
        is_result = block.get("type") == "tool_result"
        if is_result and own.is_result(block.get("tool_use_id")):
            continue
        text = without_spans(_result_text(block) if is_result else joined_text([block]), _INJECTED)
        after_heading = after_heading or bool(_RESULT_HEADING.match(text))
        # In a result, only a tag on a line of its own wraps the person's words.
        tags = [tag for tag in _TYPED if not is_result or f"<{tag}>\n" in text]
        if typed := next(filter(None, (inside(text, tag) for tag in tags)), None):
            said.append(typed)
        else:
            (tools if is_result or after_heading else said).append(text)
    return said, tools


def _result_text(block: dict[str, Any]) -> str:
    content = block.get("content")
    results = (text_of(item.get("result")) for item in objects_in(content))
    return joined_text(content) or "\n\n".join(filter(None, results))
