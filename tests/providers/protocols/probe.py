"""Drives probe.cc, and builds the messages and streams that the tests give it."""

import base64
import json
import subprocess

from tests.support import BUILD
from tests.support.providers.bedrock import _frame as frame

# The name of the provider that the probe plays.
PROVIDER = "p"
KINDS = ["openai/chat", "openai", "anthropic", "anthropic/bedrock", "gemini"]
LOCAL = "http://127.0.0.1:1"
TOKENS = ["input", "output", "cache_read", "cache_write", "reasoning"]


def _run(job, env):
    done = subprocess.run(
        [BUILD / "bin/codec_probe"], input=json.dumps(job).encode(), capture_output=True, env=env
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.decode())


def decode_each(kind, bodies, status=200, headers=None, reset=False, split=True):
    """Decodes each body, under many splits unless told not to. Every split must agree."""
    bodies = [body.encode() if isinstance(body, str) else body for body in bodies]
    job = {"kind": kind, "status": status, "headers": headers or {}, "reset": reset, "split": split}
    job["bodies"] = [base64.b64encode(body).decode() for body in bodies]
    results = _run(job, {})["results"]
    assert all(len(distinct) == 1 for distinct in results), results
    return [_flatten(distinct[0]) for distinct in results]


def decode(kind, body, **options):
    return decode_each(kind, [body], **options)[0]


def _flatten(result):
    parts = result.get("message", {}).get("parts", [])
    calls = [part["tool_call"] for part in parts if "tool_call" in part]
    usage = result["usage"]
    return result | {
        "text": "".join(part.get("text", "") for part in parts),
        "reasoning": "".join(part.get("reasoning", "") for part in parts),
        "calls": [
            (c.get("provider_call_id", ""), c.get("name", ""), c.get("arguments_json", ""))
            for c in calls
        ],
        "tokens": tuple(int(usage.get(f"{name}_tokens", 0)) for name in TOKENS),
        "incomplete": usage.get("incomplete", False),
    }


def encode(kind, messages=None, model="m", config=None, env=None, choice="auto", **fields):
    """Returns the request's url, headers, parsed body and the model's abilities, or its error.

    Nothing is sent. `fields` are instructions, tools, schema_json and settings.
    """
    choices = ["auto", "none", "required"]
    job = {
        "kind": kind,
        "model": model,
        "config": {"base_url": LOCAL} if config is None else config,
        "messages": messages or [user("Hi")],
        "tool_choice": choices.index(choice) if choice in choices else len(choices),
        "chosen_tool": choice,
    }
    result = _run(job | fields, env or {})
    if "body" in result:
        result["raw"], result["body"] = result["body"], json.loads(result["body"])
    return result


def _message(role, parts):
    return {"role": role, "parts": [{"text": p} if isinstance(p, str) else p for p in parts]}


def user(*parts):
    return _message("ROLE_USER", parts)


def assistant(*parts):
    return _message("ROLE_ASSISTANT", parts)


def results(*parts):
    return _message("ROLE_TOOL", parts)


def issued(part, data=None, by=PROVIDER):
    return part | {"provider_data": {"provider": by, "data_json": json.dumps(data or {})}}


def call(id, wire_id="", name="find"):
    fields = {"id": id, "name": name, "arguments_json": "{}", "provider_call_id": wire_id}
    return {"tool_call": fields}


def result(id, name="find", **outcome):
    return {"tool_result": {"call_id": id, "name": name} | (outcome or {"result_json": '"ok"'})}


def answered(message, turn=0):
    """A decoded message as the run would replay it: its calls get ids, and their results follow."""
    calls = [part["tool_call"] for part in message.get("parts", []) if "tool_call" in part]
    for number, each in enumerate(calls):
        each["id"] = f"ours_{turn}_{number}"
    if not calls:
        return [message, user("Go on.")]
    return [message, results(*(result(each["id"], each["name"]) for each in calls))]


def stream(kind, *events):
    """Frames events, which are JSON values or text, as that kind of provider does."""
    texts = [e if isinstance(e, str) else json.dumps(e) for e in events]
    payloads = [text.encode(errors="surrogateescape") for text in texts]
    if kind == "anthropic/bedrock":
        return b"".join(chunk_frame(payload) for payload in payloads)
    return b"".join(b"data: " + payload + b"\n\n" for payload in payloads)


def chunk_frame(payload):
    headers = {":message-type": "event", ":event-type": "chunk"}
    return frame(headers, {"bytes": base64.b64encode(payload).decode()})
