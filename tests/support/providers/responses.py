"""OpenAI Responses."""

from tests.support.providers import openai
from tests.support.providers.request import require, require_known
from tests.support.providers.script import Call, Reasoning, Refusal, sse

MODEL = "gpt-5.2"
BASE_PATH = "/v1"
CONTENT_TYPE = "text/event-stream; charset=utf-8"
error_body = openai.error_body

_FIELDS = """model input instructions stream store include tools tool_choice parallel_tool_calls
    text temperature top_p max_output_tokens reasoning user prompt_cache_key stream_options"""
_OPENING = ("created", "in_progress")
_DONE_FIELDS = {"function_call_arguments": "arguments", "refusal": "refusal"}
_INDEXES = {
    "output_text": {"content_index": 0},
    "refusal": {"content_index": 0},
    "reasoning_summary_text": {"summary_index": 0},
}


def read(request):
    body = request.body
    require(request.path == "/v1/responses", f"no route {request.path}", 404)
    require_known(body, _FIELDS, "request")
    require(body["stream"] is True, "this provider only streams")
    require(body.get("store") is False, "the conversation would be stored")
    request.model = body["model"]
    request.system = body.get("instructions", "")
    request.temperature = body.get("temperature")
    request.max_tokens = body.get("max_output_tokens")
    request.effort = body.get("reasoning", {}).get("effort")
    for tool in body.get("tools", []):
        require(tool["type"] == "function", "unknown tool type")
        require("strict" in tool, "without `strict`, optional parameters become required")
        openai.read_tool(request, tool)
    choice = body.get("tool_choice", "auto")
    request.tool_choice = choice if isinstance(choice, str) else choice["name"]
    format = body.get("text", {}).get("format", {})
    if format.get("type") == "json_schema":
        openai.read_format(request, format)
    items = body["input"]
    for item, following in zip(items, [*items[1:], {}], strict=True):
        _read_item(request, item, following)
    request.check(openai.NAME)


def _read_item(request, item, following):
    kind = item.get("type", "message")
    if kind == "function_call":
        request.turn("assistant").calls.append(openai.read_call(item, item["call_id"]))
    elif kind == "function_call_output":
        output = item["output"]
        text = output if isinstance(output, str) else "".join(p.get("text", "") for p in output)
        request.add_result(item["call_id"], text)
    elif kind == "reasoning":
        require(isinstance(item.get("summary"), list), "a reasoning item needs its summary")
        require(
            following.get("type") in ("function_call", "reasoning")
            or following.get("role") == "assistant",
            "a reasoning item came without its required following item",
        )
        request.turn("assistant").signatures.append(item["encrypted_content"])
    elif item["role"] in ("system", "developer"):
        request.system += item["content"]
    else:
        require(kind == "message", f"unknown item type {kind}")
        _read_message(request.turn(item["role"]), item["content"])


def _read_message(turn, content):
    text_type = {"user": "input_text", "assistant": "output_text"}[turn.role]
    require(content, f"an empty {turn.role} message")
    for part in [{"type": text_type, "text": content}] if isinstance(content, str) else content:
        if part["type"] == "input_image":
            turn.media.append(openai.read_data_url(part["image_url"]))
        elif part["type"] == "input_file":
            require(part.get("filename"), "file_data needs a filename")
            turn.media.append(openai.read_data_url(part["file_data"]))
        else:
            require(part["type"] == text_type, f"{part['type']} in a message of the {turn.role}")
            require(part["text"], "an empty text block")
            turn.texts.append(part["text"])


def _event(kind, **fields):
    return sse({"type": f"response.{kind}", **fields}, f"response.{kind}")


def _item(part, index, status):
    """Returns the item as it is added and as it is done, its kind of delta, and its text."""
    if isinstance(part, Call):
        item = {"type": "function_call", "id": f"fc_{part.id}", "call_id": part.id}
        item |= {"name": part.name, "arguments": "", "status": "in_progress"}
        done = {"arguments": part.arguments, "status": status}
        return item, item | done, "function_call_arguments", part.arguments
    if isinstance(part, Reasoning):
        item = {"type": "reasoning", "id": f"rs_{index}", "summary": []}
        item["encrypted_content"] = "incomplete"
        summary = [{"type": "summary_text", "text": part.text}]
        done = {"summary": summary, "encrypted_content": part.signature}
        return item, item | done, "reasoning_summary_text", part.text
    item = {"type": "message", "id": f"msg_{index}", "role": "assistant"}
    item |= {"content": [], "status": "in_progress"}
    if isinstance(part, Refusal):
        text, content = part.text, {"type": "refusal", "refusal": part.text}
    else:
        text, content = part, {"type": "output_text", "text": part, "annotations": []}
    return item, item | {"content": [content], "status": status}, content["type"], text


def write(reply, request):
    response = {"id": "resp_1", "object": "response", "model": request.model, "output": []}
    events = [_event(k, response=response | {"status": "in_progress"}) for k in _OPENING]
    status = "completed" if reply.stop == "end" else "incomplete"
    for index, part in enumerate(reply.parts):
        last = index == len(reply.parts) - 1
        added, done, kind, text = _item(part, index, status if last else "completed")
        place = {"output_index": index, "item_id": added["id"], **_INDEXES.get(kind, {})}
        events.append(_event("output_item.added", output_index=index, item=added))
        for content in done.get("content", []):
            empty = content | {_DONE_FIELDS.get(kind, "text"): ""}
            events.append(_event("content_part.added", **place, part=empty))
        events += [_event(f"{kind}.delta", **place, delta=delta) for delta in reply.deltas(text)]
        events.append(_event(f"{kind}.done", **place, **{_DONE_FIELDS.get(kind, "text"): text}))
        events.append(_event("output_item.done", output_index=index, item=done))
        response["output"].append(done)
    reasons = {"length": "max_output_tokens", "filter": "content_filter"}
    details = None if reply.stop == "end" else {"reason": reasons.get(reply.stop, reply.stop)}
    response |= {"status": status, "error": None, "incomplete_details": details}
    response["usage"] = reply.usage and {
        "input_tokens": reply.usage.input,
        "input_tokens_details": {"cached_tokens": reply.usage.cached},
        "output_tokens": reply.usage.output,
        "output_tokens_details": {"reasoning_tokens": reply.usage.reasoning},
    }
    return events, [_event(status, response=response)]


def stream_error():
    error = error_body(500, "The server had an error.", "server_error")
    failed = _event("failed", response={"status": "failed", "output": [], "usage": None, **error})
    return [sse({"type": "error", **error}, "error"), failed]
