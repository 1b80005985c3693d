"""The HTTP server that plays a script of replies, and rejects what a real provider would."""

import collections
import contextlib
import http.server
import json
import select
import socket
import threading

from tests.support.providers import anthropic, bedrock, chat, gemini, responses
from tests.support.providers.request import Rejected, Request, require
from tests.support.providers.script import HttpError, Raw, to_json
from tests.support.providers.signatures import Signer
from tests.support.waiting import Record

API_KEY = "sk-test-5f0c1e7a9b3d42c6"
API_KEY_ENV = "MOCK_API_KEY"
PROTOCOLS = {
    "openai/chat": chat,
    "openai": responses,
    "anthropic": anthropic,
    "anthropic/bedrock": bedrock,
    "gemini": gemini,
}


def _no_duplicates(pairs):
    require(len(dict(pairs)) == len(pairs), f"a repeated key among {[key for key, _ in pairs]}")
    return dict(pairs)


class MockProvider:
    """One provider on a loopback port. Use it in `with`: it fails the test on any rejection."""

    def __init__(self, kind="openai/chat", model=None):
        self.kind = kind
        self.protocol = PROTOCOLS[kind]
        self.model = model or self.protocol.MODEL
        # Every Request, rejected or not.
        self.requests = Record()
        # Why requests were rejected. A test that expects some must clear this.
        self.rejections = []
        self._replies = collections.deque()
        self._default = None
        self._paused = False
        self._signer = Signer(self.protocol)
        self._lock = threading.Lock()
        self._connections = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}{self.protocol.BASE_PATH}"
        threading.Thread(target=self._accept, daemon=True).start()

    def script(self, *replies):
        """Adds replies, one for each request. See script.py."""
        self._replies.extend(replies)

    def always(self, reply):
        """Sets the reply to give when the script is used up."""
        self._default = reply

    def provider(self, **fields):
        """This server as an entry of the config file's `providers`."""
        region = {"region": "us-east-1"} if self.protocol is bedrock else {}
        entry = {"kind": self.kind, "base_url": self.url, "api_key_env": API_KEY_ENV}
        return entry | region | fields

    def config(self, provider_fields=None, **agent_fields):
        """A whole config, with the provider `mock` and the agent `main`."""
        return {
            "providers": {"mock": self.provider(**(provider_fields or {}))},
            "agents": {"main": {"provider": "mock", "model": self.model} | agent_fields},
        }

    def _respond(self, request):
        """Checks and records a request, and returns what to send."""
        with self._lock:
            try:
                request.follows_pause = self._paused
                self._check(request)
                require(self._replies or self._default, "the script has no reply left")
                reply = self._replies.popleft() if self._replies else self._default
                reply = reply(request) if callable(reply) else reply
                if isinstance(reply, HttpError | Raw):
                    return reply
                self._paused = reply.stop == "pause_turn"
                return self._signer.sign(reply, request)
            except Exception as error:  # A missing or mistyped field is a rejection too.
                reason = str(error) if isinstance(error, Rejected) else repr(error)
                self.rejections.append(f"{reason}\n  in {request.raw[:3000]}")
                return HttpError(getattr(error, "status", 400), reason)
            finally:
                self.requests.append(request)

    def _check(self, request):
        headers = request.headers
        authorization = headers.get("authorization", "")
        header = {anthropic: "x-api-key", gemini: "x-goog-api-key"}.get(self.protocol)
        signed = self.protocol is bedrock and authorization.startswith("AWS4-HMAC-SHA256 ")
        known = authorization == f"Bearer {API_KEY}" or headers.get(header) == API_KEY
        require(known or signed, "invalid API key", 401)
        require(headers["content-type"].startswith("application/json"), "bad content type")
        request.body = json.loads(request.raw, object_pairs_hook=_no_duplicates)
        to_json(request.body).encode()  # Fails on bad UTF-8 and on half a surrogate pair.
        self.protocol.read(request)
        self._signer.check(request)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection, peer = self._listener.accept()
                self._connections.append(connection)
                threading.Thread(target=self._serve, args=(connection, peer), daemon=True).start()

    def _serve(self, connection, peer):
        with connection, contextlib.suppress(OSError):
            _Handler(connection, peer, self)

    def close(self):
        for each in [self._listener, *self._connections]:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        assert not self.rejections, f"{self.kind} rejected: " + "\n".join(self.rejections)


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, body.decode(errors="surrogateescape"))
        reply = self.server._respond(request)
        try:
            if isinstance(reply, HttpError):
                self._send_error(reply)
            else:
                self._send_stream(reply, request)
        except OSError:
            request.hung_up.set()
            raise

    def _send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_error(self, error):
        body = to_json(self.server.protocol.error_body(error.status, error.message, error.code))
        headers = {"content-type": "application/json", "content-length": len(body.encode())}
        self._send_head(error.status, headers | error.headers)
        self.wfile.write(body.encode())

    def _send_stream(self, reply, request):
        protocol = self.server.protocol
        headers = {"content-type": protocol.CONTENT_TYPE, "transfer-encoding": "chunked"}
        self._send_head(200, headers)
        if isinstance(reply, Raw):
            for chunk in reply.chunks:
                self._send([chunk])
        else:
            self._send_reply(reply, request)
        if reply.ending in ("stall", "linger"):
            self._wait(threading.Event())
        elif reply.ending == "reset":
            self.close_connection = True
        else:
            self._send([b""])

    def _send_reply(self, reply, request):
        protocol = self.server.protocol
        chunks, ending = protocol.write(reply, request)
        endings = {"normal": ending, "linger": ending, "error": protocol.stream_error()}
        chunks += endings.get(reply.ending, [])
        if reply.split:
            whole = b"".join(chunks)
            chunks = [whole[i : i + reply.split] for i in range(0, len(whole), reply.split)]
        if reply.gate:
            count = int(len(chunks) * reply.gate.share)
            request.share_sent = sum(map(len, chunks[:count])) / sum(map(len, chunks))
            self._send(chunks[:count])
            self._wait(reply.gate.opened)
            request.share_sent, chunks = 1.0, chunks[count:]
        self._send(chunks)

    def _send(self, chunks):
        self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks))

    def _wait(self, event):
        """Waits for the event. Raises if the client hangs up first."""
        while not event.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                raise ConnectionResetError
