"""Anthropic Messages."""

import base64
import re

from tests.support import dialects
from tests.support.providers.request import require, require_known, require_none
from tests.support.providers.script import Call, Reasoning, Refusal, sse, to_json

MODEL = "claude-sonnet-4-5"
BASE_PATH = ""
CONTENT_TYPE = "text/event-stream; charset=utf-8"
FIELDS = "max_tokens messages system tools tool_choice output_config thinking temperature top_p"
FIELDS += " metadata"

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
# These refuse a forced tool, and bind each signature to all that came before it.
_NEWEST = re.compile(r"(opus|sonnet)-5-[56]|fable-5-[12]")
_ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error"}
_ERROR_TYPES |= {429: "rate_limit_error", 529: "overloaded_error"}


def read(request):
    require(request.path == "/v1/messages", f"no route {request.path}", 404)
    require(request.headers.get("anthropic-version"), "anthropic-version is required")
    require_known(request.body, f"{FIELDS} model stream cache_control", "request")
    require(request.body["stream"] is True, "this provider only streams")
    request.model = request.body["model"]
    read_body(request)


def read_body(request):
    body = request.body
    request.system = _text(body.get("system", []))
    request.temperature = body.get("temperature")
    request.max_tokens = body["max_tokens"]
    request.effort = body.get("output_config", {}).get("effort")
    require(request.raw.count('"cache_control"') <= 4, "more than 4 cache_control blocks")
    _read_tools_and_schema(request)
    thinking = body.get("thinking", {})
    if request.tool_choice not in ("auto", "none"):
        refused = _NEWEST.search(request.model) or thinking.get("type") == "enabled"
        require(not refused, "tool_choice: this model cannot be forced to use a tool")
    if thinking.get("type") == "enabled":
        require(1024 <= thinking["budget_tokens"] < request.max_tokens, "bad budget_tokens")
    for message in body["messages"]:
        require(message["role"] in ("user", "assistant"), "unknown role")
        content = message["content"]
        require(content, "an empty message")
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            _read_block(request, request.turn(message["role"]), block)
    require(request.tools or not request.calls, "tool_use blocks need `tools`")
    request.check(_NAME)


def _read_tools_and_schema(request):
    body = request.body
    for tool in body.get("tools", []):
        name, schema, strict = tool["name"], tool["input_schema"], tool.get("strict", False)
        require_none(dialects.check_object_root(schema), name)
        require_none(strict and dialects.check_anthropic(schema), name)
        request.add_tool(name, _NAME, schema, strict, tool.get("description", ""))
    choice = body.get("tool_choice", {"type": "auto"})
    choices = {"auto": "auto", "none": "none", "any": "required", "tool": choice.get("name")}
    request.tool_choice = choices[choice["type"]]
    if format := body.get("output_config", {}).get("format"):
        require_known(format, "type schema", "output_config.format")
        request.schema = format["schema"]
        require_none(dialects.check_anthropic(request.schema), "output_config.format")
    strict_schemas = [tool.schema for tool in request.tools.values() if tool.strict]
    require_none(dialects.check_anthropic_request(request.schema, strict_schemas), "the request")


def _text(content):
    if isinstance(content, str):
        return content
    texts = [block["text"] for block in content if block["type"] == "text"]
    require(all(text.strip() for text in texts), "an empty text block")
    return "".join(texts)


def _read_block(request, turn, block):
    kind = block["type"]
    if kind == "text":
        turn.texts.append(_text([block]))
    elif kind == "thinking":
        turn.signatures.append(block["signature"])
    elif kind == "tool_use":
        require(isinstance(block["input"], dict), "tool_use.input must be an object")
        require(re.fullmatch(r"[A-Za-z0-9_-]+", block["id"]), "illegal tool_use.id")
        turn.calls.append(Call(block["name"], to_json(block["input"]), block["id"]))
    elif kind == "tool_result":
        require(block.get("content") or not block.get("is_error"), "an error needs content")
        request.add_result(block["tool_use_id"], _text(block.get("content", "")))
    else:
        source = block["source"]
        expected = "document" if source["media_type"] == "application/pdf" else "image"
        require(kind == expected and source["type"] == "base64", f"a bad {kind} block")
        turn.media.append((source["media_type"], base64.b64decode(source["data"], validate=True)))


def signed_prefix(request, turn_count):
    """What a signature issued after `turn_count` turns is bound to."""
    if _NEWEST.search(request.model) and "drop_block" not in request.raw:
        return request.system, request.tools, request.turns[:turn_count]
    return None


def _block(part, reply):
    """Returns a content block as it starts, and its deltas."""
    if isinstance(part, Call):
        start = {"type": "tool_use", "id": part.id, "name": part.name, "input": {}}
        pieces = reply.deltas(part.arguments)
        return start, [{"type": "input_json_delta", "partial_json": p} for p in pieces]
    if isinstance(part, Reasoning):
        deltas = [{"type": "thinking_delta", "thinking": p} for p in reply.deltas(part.text)]
        deltas.append({"type": "signature_delta", "signature": part.signature})
        return {"type": "thinking", "thinking": "", "signature": ""}, deltas
    pieces = reply.deltas(part.text if isinstance(part, Refusal) else part)
    return {"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in pieces]


def events(reply, request):
    """Returns the reply's events and those that end it, as values."""
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": request.model}
    message |= {"content": [], "stop_reason": None}
    reasons = {"end": "tool_use" if reply.calls else "end_turn"}
    reasons |= {"length": "max_tokens", "filter": "refusal"}
    stop = "filter" if any(isinstance(part, Refusal) for part in reply.parts) else reply.stop
    last = {"type": "message_delta", "delta": {"stop_reason": reasons.get(stop, stop)}}
    if usage := reply.usage:
        counts = {"input_tokens": usage.input - usage.cached, "cache_creation_input_tokens": 0}
        counts["cache_read_input_tokens"] = usage.cached
        # The counters are cumulative.
        message["usage"] = counts | {"output_tokens": 1}
        last["usage"] = counts | {"output_tokens": usage.output}
        last["usage"]["output_tokens_details"] = {"thinking_tokens": usage.reasoning}
    body = [{"type": "message_start", "message": message}, {"type": "ping"}]
    for index, part in enumerate(reply.parts):
        start, deltas = _block(part, reply)
        body.append({"type": "content_block_start", "index": index, "content_block": start})
        body += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        body.append({"type": "content_block_stop", "index": index})
    return body, [last, {"type": "message_stop"}]


def write(reply, request):
    return [[sse(event, event["type"]) for event in group] for group in events(reply, request)]


def error_body(status, message, code=None):
    error = {"type": code or _ERROR_TYPES.get(status, "api_error"), "message": message}
    return {"type": "error", "error": error, "request_id": "req_1"}


def stream_error():
    return [sse(error_body(529, "Overloaded"), "error")]
