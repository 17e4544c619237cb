"""An MCP client that speaks raw JSON lines to `chatmem mcp`, for what the SDK would not send."""

import itertools
import json
import queue
import subprocess
import threading

from tests.support.home import CHATMEM

OPENING = {"model": "m-1", "provider": "acme", "client_id": "tests"}


class Relay:
    def __init__(self, home, *, cwd=None, command=(CHATMEM, "mcp"), stderr=None):
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=home.env,
            cwd=cwd or home.root,
            start_new_session=True,
        )
        self._ids = itertools.count(1)
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, method, **params):
        """Returns the request's id, without waiting for the reply."""
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        self.write(json.dumps(request).encode())
        return request["id"]

    def receive(self):
        line = self._lines.get(timeout=180)
        assert line, "the relay ended"
        return json.loads(line)

    def request(self, method, **params):
        sent = self.send(method, **params)
        reply = self.receive()
        assert reply["id"] == sent
        assert "result" in reply, reply
        return reply["result"]

    def initialize(self, revision="2025-11-25"):
        caller = {"name": "tests", "version": "1"}
        result = self.request(
            "initialize", protocolVersion=revision, capabilities={}, clientInfo=caller
        )
        self.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}')
        return result

    def call(self, tool, **arguments):
        """The structured result of a call that must succeed."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result
        return result["structuredContent"]

    def refusal(self, tool, **arguments):
        """The text of a call that must fail."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert result.get("isError"), result
        return result["content"][0]["text"]

    def record(self, content, **more):
        return self.call("record_message", role="user", content=content, **OPENING | more)

    def found(self, query):
        hits = self.call("search_history", query=query, mode="keyword")["hits"]
        return [hit["message_id"] for hit in hits]

    def contents(self, conversation_id):
        page = self.call("get_conversation", conversation_id=conversation_id, limit=500)
        assert "next_cursor" not in page
        return [message["content"] for message in page["messages"]]
