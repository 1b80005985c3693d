"""A plain reading of well-formed replies, written apart from the decoders that it checks.

It sees the whole body at once. For Responses it reads only the last event, where the decoder reads
the ones before it; Bedrock's frames go through botocore.
"""

import base64
import json

from botocore.eventstream import EventStreamBuffer


def _events(exchange):
    if exchange.body.lstrip().startswith(b"{"):
        return [json.loads(exchange.body)]
    if exchange.kind == "anthropic/bedrock":
        frames = EventStreamBuffer()
        frames.add_data(exchange.body)
        return [json.loads(base64.b64decode(json.loads(f.payload)["bytes"])) for f in frames]
    lines = [line[5:].strip() for line in exchange.body.split(b"\n") if line.startswith(b"data:")]
    return [json.loads(line) for line in lines if line != b"[DONE]"]


def _count(holder, *path):
    for key in path:
        holder = (holder or {}).get(key)
    return holder or 0


def _openai_tokens(usage, sent, written):
    return (
        _count(usage, sent),
        _count(usage, written),
        _count(usage, f"{sent}_details", "cached_tokens"),
        _count(usage, f"{sent}_details", "cache_write_tokens"),
        _count(usage, f"{written}_details", "reasoning_tokens"),
    )


def _chat(events):
    choices = [choice for event in events for choice in event["choices"]]
    deltas = [choice.get("delta") or choice.get("message") or {} for choice in choices]
    text = reasoning = refusal = ""
    calls = {}
    for delta in deltas:
        content = delta.get("content") or ""
        for part in [{"text": content}] if isinstance(content, str) else content:
            text += part.get("text", "")
            reasoning += "".join(thought["text"] for thought in part.get("thinking", []))
        reasoning += delta.get("reasoning_content") or delta.get("reasoning") or ""
        refusal += delta.get("refusal") or ""
        for position, part in enumerate(delta.get("tool_calls") or []):
            function = part["function"]
            new = [part.get("id"), function.get("name"), ""]
            calls.setdefault(part.get("index", position), new)[2] += function.get("arguments", "")
    reasons = {
        choice.get(k) for choice in choices for k in ("finish_reason", "native_finish_reason")
    }
    stop = "truncated" if reasons & {"length", "max_output_tokens"} else "end"
    usage = next((e["usage"] for e in reversed(events) if e.get("usage")), None)
    tokens = _openai_tokens(usage, "prompt_tokens", "completion_tokens")
    return text, reasoning, calls.values(), "refusal" if refusal else stop, refusal, tokens


def _responses(events):
    response = events[-1].get("response", events[-1])
    text = reasoning = refusal = ""
    calls = []
    for item in response["output"]:
        if item["type"] == "function_call":
            calls.append((item["call_id"], item["name"], item["arguments"]))
        reasoning += "\n\n".join(summary["text"] for summary in item.get("summary", []))
        for part in item.get("content") or []:
            refusal += part.get("refusal", "")
            if item.get("phase") == "commentary" or item["type"] == "reasoning":
                reasoning += part["text"]
            else:
                text += part.get("text", "")
    stop = {"completed": "end", "incomplete": "truncated"}[response["status"]]
    tokens = _openai_tokens(response["usage"], "input_tokens", "output_tokens")
    return text, reasoning, calls, "refusal" if refusal else stop, refusal, tokens


def claude_message(exchange):
    """The message that Anthropic would have sent without streaming."""
    first, *rest = _events(exchange)
    message = first.get("message", first)
    for event in rest:
        if event["type"] == "content_block_start":
            message["content"].append(event["content_block"])
        elif event["type"] == "content_block_delta":
            block = message["content"][event["index"]]
            for key in event["delta"].keys() - {"type"}:
                block[key] = block.get(key, "") + event["delta"][key]
        elif event["type"] == "message_delta":
            message |= event["delta"]
            message["usage"] |= event["usage"]
    for block in message["content"]:
        if written := block.pop("partial_json", ""):
            block["input"] = json.loads(written)
    return message


def _claude(message):
    blocks, usage = message["content"], message["usage"]
    calls = [(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
    stops = {"max_tokens": "truncated", "refusal": "refusal"}
    cached = _count(usage, "cache_read_input_tokens"), _count(usage, "cache_creation_input_tokens")
    thought = _count(usage, "output_tokens_details", "thinking_tokens")
    return (
        "".join(block.get("text", "") for block in blocks),
        "".join(block.get("thinking", "") for block in blocks),
        calls,
        stops.get(message["stop_reason"], "end"),
        _count(message, "stop_details", "explanation") or "",
        (usage["input_tokens"] + sum(cached), usage["output_tokens"], *cached, thought),
    )


def _gemini(events):
    candidates = [event["candidates"][0] for event in events]
    parts = [part for each in candidates for part in each.get("content", {}).get("parts", [])]
    calls = [part["functionCall"] for part in parts if "functionCall" in part]
    last = next(each for each in reversed(candidates) if "finishReason" in each)
    stop = {"STOP": "end", "MAX_TOKENS": "truncated"}.get(last["finishReason"], "refusal")
    usage = events[-1].get("usageMetadata")
    sent, written, cached, thought = (
        _count(usage, f"{name}TokenCount")
        for name in ("prompt", "candidates", "cachedContent", "thoughts")
    )
    return (
        "".join(part.get("text", "") for part in parts if not part.get("thought")),
        "".join(part.get("text", "") for part in parts if part.get("thought")),
        [(call.get("id", ""), call["name"], call.get("args", {})) for call in calls],
        stop,
        last.get("finishMessage", "") if stop != "end" else "",
        (sent, written + thought, cached, 0, thought),
    )


def comparable(calls):
    """Calls with their arguments parsed, unless they were cut."""

    def parse(arguments):
        try:
            return (json.loads(arguments) or {}) if isinstance(arguments, str) else arguments
        except ValueError:
            return arguments

    return [(id, name, parse(arguments)) for id, name, arguments in calls]


def read(exchange):
    """What the exchange should decode to: the provider's error message, or the reply."""
    events = _events(exchange)
    for event in events:
        if event.get("error") or exchange.status >= 400:
            return {"error": " ".join(event.get("error", event)["message"].split())}
    if exchange.kind.startswith("anthropic"):
        values = _claude(claude_message(exchange))
    else:
        values = {"openai/chat": _chat, "openai": _responses, "gemini": _gemini}[exchange.kind](
            events
        )
    names = ["text", "reasoning", "calls", "stop", "explanation", "tokens"]
    expected = dict(zip(names, values, strict=True))
    return expected | {"calls": comparable(expected["calls"])}
