"""Anthropic on AWS Bedrock: InvokeModel with its binary event stream."""

import base64
import re
import struct
import zlib
from urllib.parse import unquote

from tests.support.providers import anthropic
from tests.support.providers.request import require, require_known
from tests.support.providers.script import to_json

MODEL = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
BASE_PATH = ""
CONTENT_TYPE = "application/vnd.amazon.eventstream"
signed_prefix = anthropic.signed_prefix

_VERSIONS = ("bedrock-2023-05-31", "2026-10-21")


def read(request):
    route = re.fullmatch(r"/model/([^/:]+)/invoke-with-response-stream", request.path)
    require(route, f"no route {request.path}", 404)
    require_known(request.body, f"{anthropic.FIELDS} anthropic_version anthropic_beta", "request")
    require(request.body["anthropic_version"] in _VERSIONS, "bad anthropic_version")
    request.model = unquote(route[1])
    anthropic.read_body(request)


def _frame(headers, payload):
    head = b""
    for name, value in (headers | {":content-type": "application/json"}).items():
        head += bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value))
        head += value.encode()
    body = to_json(payload).encode()
    prelude = struct.pack(">II", 16 + len(head) + len(body), len(head))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + head + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def _chunk(event):
    payload = {"bytes": base64.b64encode(to_json(event).encode()).decode(), "p": "abcdefgh"}
    return _frame({":event-type": "chunk", ":message-type": "event"}, payload)


def write(reply, request):
    return [list(map(_chunk, group)) for group in anthropic.events(reply, request)]


def error_body(status, message, code=None):
    return {"message": message}


def stream_error():
    headers = {":exception-type": "internalServerException", ":message-type": "exception"}
    return [_frame(headers, {"message": "The server had an error."})]
