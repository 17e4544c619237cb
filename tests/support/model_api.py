"""A loopback server that answers as OpenAI and Anthropic do. It calls a tool if offered one."""

import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

PIECES = ["Try ", "rye ", "🙂."]
ARGUMENTS = ['{"flour":', '"rye"}']
USAGE = {"input_tokens": 1, "output_tokens": 1}


def _chat(request):
    about = {"id": f"chat-{uuid4()}", "created": 1, "model": request["model"]}
    call = {"id": "call-1", "type": "function"}
    if "tools" in request:
        function = {"name": "weigh", "arguments": "".join(ARGUMENTS)}
        message = {"content": None, "tool_calls": [call | {"function": function}]}
        functions = [{"name": "weigh", "arguments": ""}, *({"arguments": a} for a in ARGUMENTS)]
        deltas = [{"tool_calls": [call | {"index": 0, "function": each}]} for each in functions]
    else:
        message, deltas = {"content": "".join(PIECES)}, [{"content": each} for each in PIECES]
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    deltas = [{"role": "assistant"}, *deltas]
    chunks = [
        about | {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": d}]}
        for d in deltas
    ]
    return about | {"choices": [choice]}, [*chunks, "[DONE]"]


def _responses(request):
    text = {"type": "output_text", "text": "".join(PIECES), "annotations": []}
    item = {"type": "message", "id": "m", "role": "assistant", "content": [text]}
    whole = {"id": f"resp-{uuid4()}", "model": request["model"], "output": [item]}
    deltas = [
        {"type": "response.output_text.delta", "output_index": 0, "delta": each} for each in PIECES
    ]
    return whole, [*deltas, {"type": "response.completed", "response": whole}]


def _messages(request):
    about = {"id": f"msg-{uuid4()}", "type": "message", "role": "assistant", "usage": USAGE}
    if "tools" in request:
        opening = {"type": "tool_use", "id": "call-1", "name": "weigh", "input": {}}
        block = opening | {"input": json.loads("".join(ARGUMENTS))}
        deltas = [{"type": "input_json_delta", "partial_json": each} for each in ARGUMENTS]
    else:
        opening, block = {"type": "text", "text": ""}, {"type": "text", "text": "".join(PIECES)}
        deltas = [{"type": "text_delta", "text": each} for each in PIECES]
    return about | {"content": [block]}, [
        {"type": "message_start", "message": about | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        *({"type": "content_block_delta", "index": 0, "delta": each} for each in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_stop"},
    ]


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        routes = {"completions": _chat, "responses": _responses, "messages": _messages}
        whole, events = routes[self.path.rpartition("/")[2]](request)
        self.send_response(400 if request["model"] == "missing" else 200)
        if request.get("stream"):
            self.send_header("Content-Type", "text/event-stream")
            body = "".join(map(_event, events)).encode()
        else:
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Encoding", "gzip")
            body = gzip.compress(json.dumps(whole).encode())
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def model_api():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
