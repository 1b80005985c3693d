"""Gemini's streamGenerateContent."""

import base64
import json
import re

from tests.support import dialects
from tests.support.providers.request import require, require_known, require_none
from tests.support.providers.script import Call, Reasoning, Refusal, sse, to_json

MODEL = "gemini-3-flash-preview"
BASE_PATH = ""
CONTENT_TYPE = "text/event-stream"

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}")
_FOREIGN_CALL = "skip_thought_signature_validator"
_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
_CONFIG = "temperature topP seed maxOutputTokens thinkingConfig responseMimeType responseJsonSchema"


def signs_calls(model):
    """Whether every turn with calls carries a signature, even without visible reasoning."""
    return not model.startswith("gemini-2")


def read(request):
    body = request.body
    route = re.fullmatch(
        r"/v1(?:beta)?/models/([^/]+):streamGenerateContent\?alt=sse", request.path
    )
    require(route, f"no route {request.path}", 404)
    require_known(body, "contents systemInstruction tools toolConfig generationConfig", "request")
    request.model = route[1]
    request.system = "".join(p["text"] for p in body.get("systemInstruction", {}).get("parts", []))
    _read_tools(request)
    _read_config(request, body.get("generationConfig", {}))
    for content in body["contents"]:
        require(content["parts"], "contents.parts must not be empty")
        turn = request.turn({"user": "user", "model": "assistant"}[content["role"]])
        for part in content["parts"]:
            _read_part(request, turn, part)
        calls = [part for part in content["parts"] if "functionCall" in part]
        if calls and signs_calls(request.model):
            require("thoughtSignature" in calls[0], "a call is missing its thought signature")
    request.check(_NAME, ids=False)
    order = [result.id for result in request.results]
    require(order == [call.id for call in request.calls], "results are not in the calls' order")


def _read_tools(request):
    for group in request.body.get("tools", []):
        for tool in group["functionDeclarations"]:
            name, schema = tool["name"], tool.get("parametersJsonSchema", {"type": "object"})
            require_none(dialects.check_object_root(schema), name)
            require_none(dialects.check_gemini(schema, enforced=False), name)
            request.add_tool(name, _NAME, schema, False, tool.get("description", ""))
    config = request.body.get("toolConfig", {}).get("functionCallingConfig", {})
    forced = config.get("allowedFunctionNames", ["required"])[0]
    choices = {"AUTO": "auto", "VALIDATED": "auto", "NONE": "none", "ANY": forced}
    request.tool_choice = choices[config.get("mode", "AUTO")]


def _read_config(request, config):
    require_known(config, _CONFIG, "generationConfig")
    request.temperature = config.get("temperature")
    request.max_tokens = config.get("maxOutputTokens")
    request.effort = config.get("thinkingConfig", {}).get("thinkingLevel", "").lower() or None
    if "responseJsonSchema" in config:
        request.schema = config["responseJsonSchema"]
        require(config["responseMimeType"] == "application/json", "bad responseMimeType")
        require_none(dialects.check_gemini(request.schema), "responseJsonSchema")
        require(
            not (request.callable_tools and request.model.startswith("gemini-2")),
            "Function calling with a response mime type: 'application/json' is unsupported",
        )


def _read_part(request, turn, part):
    if part.get("thoughtSignature", _FOREIGN_CALL) != _FOREIGN_CALL:
        turn.signatures.append(part["thoughtSignature"])
    if call := part.get("functionCall"):
        require(isinstance(call.get("args", {}), dict), "args must be an object")
        turn.calls.append(Call(call["name"], to_json(call.get("args", {})), _key(call)))
    elif result := part.get("functionResponse"):
        require(isinstance(result["response"], dict), "response must be an object")
        request.add_result(_key(result), to_json(result["response"]))
    elif media := part.get("inlineData"):
        turn.media.append((media["mimeType"], base64.b64decode(media["data"], validate=True)))
    else:
        require(part["text"] or "thoughtSignature" in part, "an empty text block")
        if not part.get("thought"):
            turn.texts.append(part["text"])


def _key(call_or_result):
    return f"{call_or_result['name']}:{call_or_result.get('id', '')}"


def _event(parts, usage, **candidate):
    event = {"candidates": [{"content": {"role": "model", "parts": parts}, **candidate}]}
    return sse(event | ({"usageMetadata": usage} if usage else {}), newline="\r\n")


def write(reply, request):
    reasons = {"end": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}
    stop, parts, signed = reasons.get(reply.stop, reply.stop), [], {}
    for part in reply.parts:
        if isinstance(part, Reasoning):
            signed = {"thoughtSignature": part.signature}
            parts += [{"text": text, "thought": True} for text in reply.deltas(part.text) if text]
        elif isinstance(part, Refusal):
            stop = "PROHIBITED_CONTENT"
        elif isinstance(part, str):
            parts += [{"text": text} for text in reply.deltas(part)]
        else:
            try:
                call = {"name": part.name, "args": json.loads(part.arguments or "{}")}
            except ValueError:  # Calls come whole or not at all.
                stop = "MALFORMED_FUNCTION_CALL" if stop == "STOP" else stop
                continue
            parts.append({"functionCall": call | {"id": part.id}} | signed)
            signed = {}
    early = final = None
    if usage := reply.usage:
        early = {"promptTokenCount": usage.input, "candidatesTokenCount": 1}
        final = early | {"candidatesTokenCount": usage.output - usage.reasoning}
        final |= {"cachedContentTokenCount": usage.cached, "thoughtsTokenCount": usage.reasoning}
    ending = _event([{"text": ""} | signed], final, finishReason=stop)
    return [_event([part], early) for part in parts], [ending]


def error_body(status, message, code=None):
    name = code or _STATUSES.get(status, "UNAVAILABLE")
    return {"error": {"code": status, "message": message, "status": name}}


def stream_error():
    return [sse(error_body(503, "The model is overloaded."), newline="\r\n")]
