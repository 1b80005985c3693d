"""A loopback HTTP server for more open requests than MockProvider's threads could hold."""

import asyncio
import contextlib
import re
import socket

import grpc

from tests.support import PATIENCE, PROTOCOLS, pb, reply
from tests.support.daemon import run_error
from tests.support.providers.request import Request
from tests.support.providers.server import API_KEY_ENV


def events(kind, said):
    """A reply in one protocol."""
    protocol = PROTOCOLS[kind]
    request = Request("", {}, "")
    request.model, request.body = protocol.MODEL, {}
    return [event for group in protocol.write(said, request) for event in group]


class Exchange:
    """One request, and the way to answer it."""

    def __init__(self, head, body, reader, writer):
        self.method, self.path, _ = head.decode().split(maxsplit=2)
        self.body = body
        self._reader = reader
        self._writer = writer

    def begin(self, status=200, content_type="text/event-stream"):
        head = f"HTTP/1.1 {status} X\r\ncontent-type: {content_type}\r\n"
        self._writer.write(f"{head}transfer-encoding: chunked\r\n\r\n".encode())

    def send(self, data):
        if data:
            self._writer.write(b"%x\r\n%s\r\n" % (len(data), data))

    def end(self, data=b""):
        self.send(data)
        self._writer.write(b"0\r\n\r\n")

    def reset(self):
        no_lingering = b"\1\0\0\0\0\0\0\0"
        connection = self._writer.get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_lingering)
        self._writer.transport.abort()

    async def pause(self, seconds):
        """Raises if the client hangs up meanwhile. With None, waits for that."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._reader.read(1)
                raise ConnectionResetError


class Server:
    """Awaits `handle(exchange)` for each request. Use it in `async with`."""

    def __init__(self, handle):
        # Requests that are being answered.
        self.open = 0
        self._handle = handle

    def provider(self, kind):
        """This server as an entry of the config file's `providers`."""
        url = f"{self.url}/{kind}{PROTOCOLS[kind].BASE_PATH}"
        region = {"region": "us-east-1"} if kind == "anthropic/bedrock" else {}
        return {"kind": kind, "base_url": url, "api_key_env": API_KEY_ENV} | region

    async def _serve(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"(?i)\ncontent-length: *(\d+)", head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                self.open += 1
                try:
                    await self._handle(Exchange(head, body, reader, writer))
                finally:
                    self.open -= 1

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=4096)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()


class HeldProvider(Server):
    """Answers each prompt of the form `run-N` with N, once `released` is set."""

    def __init__(self):
        super().__init__(self._answer)
        self.released = asyncio.Event()

    def config(self):
        agent = {"provider": "held", "model": "m", "timeouts": {"first_token": "10m"}}
        return {"providers": {"held": self.provider("openai/chat")}, "agents": {"main": agent}}

    async def _answer(self, exchange):
        await self.released.wait()
        exchange.begin()
        exchange.end(b"".join(events("openai/chat", reply(str(number_in(exchange.body))))))


def number_in(body):
    return int(re.search(rb"run-(\d+)", body)[1])


def connect(daemon):
    """A channel with a connection of its own."""
    return grpc.aio.insecure_channel(daemon.address, [("grpc.use_local_subchannel_pool", 1)])


def error_of(failure):
    """The RunError of an AioRpcError, or None."""

    class Call:
        code, details = failure.code, failure.details

        def trailing_metadata(self):
            return list(failure.trailing_metadata() or ())

    return run_error(Call())


async def run_numbered(agents, number, **fields):
    """The text of the response, or the AioRpcError."""
    try:
        return (await agents.Run(pb.RunRequest(prompt=f"run-{number}", **fields))).response.text
    except grpc.aio.AioRpcError as failure:
        return failure


async def until(condition, seconds=PATIENCE):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.1)
