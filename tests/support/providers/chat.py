"""OpenAI Chat Completions."""

from tests.support.providers import openai
from tests.support.providers.request import require, require_known
from tests.support.providers.script import Call, Reasoning, Refusal, sse

MODEL = "gpt-4.1"
BASE_PATH = "/v1"
CONTENT_TYPE = "text/event-stream"
DONE = sse("[DONE]")
error_body = openai.error_body

_CHUNK = {"id": "c1", "object": "chat.completion.chunk"}
_FIELDS = """model messages stream stream_options tools tool_choice parallel_tool_calls seed user
    response_format temperature top_p max_tokens max_completion_tokens reasoning_effort store
    prompt_cache_key"""


def read(request):
    body = request.body
    require(request.path == "/v1/chat/completions", f"no route {request.path}", 404)
    require_known(body, _FIELDS, "request")
    require(body["stream"] is True, "this provider only streams")
    require(body.get("tools") != [], "tools cannot be empty")
    require("tools" in body or "tool_choice" not in body, "tool_choice needs tools")
    request.model = body["model"]
    request.temperature = body.get("temperature")
    request.max_tokens = body.get("max_completion_tokens", body.get("max_tokens"))
    request.effort = body.get("reasoning_effort")
    for tool in body.get("tools", []):
        require(tool["type"] == "function", "unknown tool type")
        openai.read_tool(request, tool["function"])
    choice = body.get("tool_choice", "auto")
    request.tool_choice = choice if isinstance(choice, str) else choice["function"]["name"]
    if body.get("response_format", {}).get("type") == "json_schema":
        openai.read_format(request, body["response_format"]["json_schema"])
    for message in body["messages"]:
        _read_message(request, message)
    request.check(openai.NAME)


def _read_message(request, message):
    role, content = message["role"], message.get("content")
    if role == "tool":
        require(isinstance(content, str), "a tool message needs text")
        request.add_result(message["tool_call_id"], content)
        return
    require(content or message.get("tool_calls"), f"an empty {role} message")
    if role in ("system", "developer"):
        request.system += content
        return
    require(role in ("user", "assistant"), f"unknown role {role}")
    turn = request.turn(role)
    require(not turn.calls, "an assistant message follows unanswered calls")
    for part in [{"type": "text", "text": content}] if isinstance(content, str) else content or []:
        if part["type"] == "image_url":
            turn.media.append(openai.read_data_url(part["image_url"]["url"]))
            require(turn.media[-1][0].startswith("image/"), "image_url takes only images")
        elif part["type"] == "file":
            require(part["file"].get("filename"), "file_data needs a filename")
            turn.media.append(openai.read_data_url(part["file"]["file_data"]))
        else:
            require(part["text"] or content == "", "an empty text block")
            turn.texts.append(part["text"])
    require(message.get("tool_calls") != [], "tool_calls cannot be empty")
    for call in message.get("tool_calls", []):
        require(call["type"] == "function", "unknown call type")
        turn.calls.append(openai.read_call(call["function"], call["id"]))


def chunk(delta, finish_reason=None, newline="\n"):
    """One event, for tests that write a stream by hand."""
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return sse(_CHUNK | {"choices": [choice]}, None, newline)


def _deltas(reply):
    yield {"role": "assistant", "content": "", "refusal": None}
    index = 0
    for part in reply.parts:
        if isinstance(part, Call):
            function = {"name": part.name, "arguments": ""}
            first = {"index": index, "id": part.id, "type": "function", "function": function}
            yield {"tool_calls": [first]}
            for text in reply.deltas(part.arguments):
                yield {"tool_calls": [{"index": index, "function": {"arguments": text}}]}
            index += 1
        elif isinstance(part, Reasoning):
            yield from ({"reasoning_content": text} for text in reply.deltas(part.text))
        elif isinstance(part, Refusal):
            yield from ({"content": None, "refusal": text} for text in reply.deltas(part.text))
        else:
            yield from ({"content": text} for text in reply.deltas(part))


def write(reply, request):
    reasons = {"end": "tool_calls" if reply.calls else "stop", "filter": "content_filter"}
    ending = [chunk({}, reasons.get(reply.stop, reply.stop))]
    if reply.usage and request.body.get("stream_options", {}).get("include_usage"):
        usage = {
            "prompt_tokens": reply.usage.input,
            "completion_tokens": reply.usage.output,
            "total_tokens": reply.usage.input + reply.usage.output,
            "prompt_tokens_details": {"cached_tokens": reply.usage.cached},
            "completion_tokens_details": {"reasoning_tokens": reply.usage.reasoning},
        }
        ending.append(sse(_CHUNK | {"choices": [], "usage": usage}))
    return [chunk(delta) for delta in _deltas(reply)], [*ending, DONE]


def stream_error():
    return [sse(error_body(500, "The server had an error.", "server_error"))]
