"""A loopback server that streams like the Anthropic, OpenAI and Gemini APIs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

REPLY = "Noted."
_USAGE = {"input_tokens": 1, "output_tokens": 1}


class StandInModel(ThreadingHTTPServer):
    """Says REPLY. Given a `query`, it first calls search_history with it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.query = None
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take_search(self, request):
        """The arguments of the call to make now, if any. Side requests offer no tools."""
        if not self.query or "search_history" not in json.dumps(request.get("tools")):
            return None
        arguments, self.query = {"query": self.query}, None
        return arguments


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialect = next((each for end, each in _DIALECTS.items() if path.endswith(end)), None)
        if dialect is None:
            self.send_error(404)
            return
        self.server.requests.append(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(self.server.take_search(request)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _anthropic(search):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": REPLY}
    if search:
        name = "mcp__chatmem__search_history"
        block = {"type": "tool_use", "id": _id("toolu"), "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(search)}
    message = {"id": _id("msg"), "role": "assistant", "model": "stand-in", "content": []}
    stop = {"stop_reason": "tool_use" if search else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"type": "message", "usage": _USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": _USAGE},
        {"type": "message_stop"},
    ]


def _openai(search):
    content = [{"type": "output_text", "text": REPLY}]
    item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    if search:
        item = {"type": "function_call", "call_id": _id("call"), "arguments": json.dumps(search)}
        item |= {"namespace": "mcp__chatmem", "name": "search_history"}
    response = {"id": _id("resp"), "usage": _USAGE | {"total_tokens": 2}}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _gemini(search):
    call = {"functionCall": {"name": "mcp_chatmem_search_history", "args": search}}
    content = {"role": "model", "parts": [call if search else {"text": REPLY}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def _id(kind):
    return f"{kind}_{uuid4().hex}"


_DIALECTS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _gemini}
