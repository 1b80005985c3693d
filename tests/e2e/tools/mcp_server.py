"""A strict MCP server of version 2025-11-25 that misbehaves on request.

As a program it speaks over standard input and output. HttpServer speaks streamable HTTP.
"""

import http.server
import json
import os
import queue
import sys
import threading
import uuid

VERSION = "2025-11-25"
PAGE = 3


class Session:
    """One client's state. Each tool is a method of the same name."""

    def __init__(self, announce):
        self.tools = ["answer", "heard", "hang", "grow", "interview", "die", "pid"]
        self._announce = announce
        self._heard = []
        self._responses = queue.Queue()
        self._initialized = False

    def hear(self, message):
        assert message["jsonrpc"] == "2.0"
        self._heard.append(message)
        if "method" not in message:
            self._responses.put(message)
        self._initialized |= message.get("method") == "notifications/initialized"

    def respond(self, request, send):
        method, params = request["method"], request["params"]
        assert self._initialized == (method != "initialize"), f"{method} is out of order"
        if method == "initialize":
            result = {"protocolVersion": VERSION, "capabilities": {"tools": {"listChanged": True}}}
        elif method == "tools/list":
            result = self._page(int(params.get("cursor", 0)))
        else:
            result = getattr(self, params["name"])(send, **params["arguments"])
        if result is not None:
            key = "error" if "code" in result else "result"
            send({"jsonrpc": "2.0", "id": request["id"], key: result})

    def _page(self, start):
        schema = {"type": "object", "properties": {"text": {"type": "string"}}, "vendorKey": 1}
        tools = [{"name": name, "inputSchema": schema} for name in self.tools[start : start + PAGE]]
        more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(self.tools) else {}
        return {"tools": tools} | more

    def answer(self, send, text):
        return json.loads(text)

    def heard(self, send):
        return structured({"messages": list(self._heard)})

    def hang(self, send):
        return None

    def grow(self, send):
        self.tools.append("grown")
        self._announce({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
        return structured({})

    def interview(self, send):
        answers = {}
        for method in ("ping", "sampling/createMessage"):
            send({"jsonrpc": "2.0", "id": f"ask {method}", "method": method})
            answers[method] = self._responses.get()
        return structured(answers)

    def die(self, send):
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(3)

    def pid(self, send):
        return structured({"pid": os.getpid(), "env": dict(os.environ)})


def structured(value):
    return {"content": [], "structuredContent": value}


def is_request(message):
    return "id" in message and "method" in message


class HttpServer(http.server.ThreadingHTTPServer):
    """`streams` chooses between server-sent events and plain JSON responses."""

    request_queue_size = 64

    def __init__(self, port=0, streams=True):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/mcp"
        self.streams = streams
        self.sessions = {}
        # The method and headers of each HTTP request.
        self.seen = []
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        assert {"application/json", "text/event-stream"} <= set(self.headers["accept"].split(", "))
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if message.get("method") == "initialize":
            assert "mcp-session-id" not in self.headers
            key, announcements = uuid.uuid4().hex, queue.Queue()
            self.server.sessions[key] = Session(announcements.put), announcements
        elif not (key := self._session_key()):
            return
        session = self.server.sessions[key][0]
        session.hear(message)
        if not is_request(message):
            return self._head(202)
        kind = "text/event-stream" if self.server.streams else "application/json"
        self._head(200, {"content-type": kind, "mcp-session-id": key})
        session.respond(message, self._event if self.server.streams else self._json)
        if message["params"].get("name") == "hang":
            self.server.closed.wait()

    def do_GET(self):
        if key := self._session_key():
            announcements = self.server.sessions[key][1]
            self._head(200, {"content-type": "text/event-stream"})
            while True:
                self._event(announcements.get())

    def do_DELETE(self):
        if key := self._session_key():
            del self.server.sessions[key]
            self._head(200)

    def _session_key(self):
        self.server.seen.append((self.command, self.headers))
        assert self.headers["mcp-protocol-version"] == VERSION
        key = self.headers["mcp-session-id"]
        return key if key in self.server.sessions else self._head(404)

    def _head(self, status, headers=None):
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.end_headers()

    def _json(self, message):
        self.wfile.write(json.dumps(message).encode())

    def _event(self, message):
        self.wfile.write(b"id: 1\ndata:\n\n")  # An empty event, as resumable servers send first.
        self.wfile.write(f"event: message\ndata: {json.dumps(message)}\n\n".encode())


def main():
    lock = threading.Lock()

    def send(message):
        with lock:
            print(json.dumps(message), flush=True)

    print("A banner, which is no message.", flush=True)
    session = Session(send)
    for line in sys.stdin:
        session.hear(message := json.loads(line))
        if is_request(message):
            threading.Thread(target=session.respond, args=(message, send), daemon=True).start()


if __name__ == "__main__":
    main()
