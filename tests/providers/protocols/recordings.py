"""Loads recorded provider traffic, in the formats of the five projects that it comes from."""

import base64
import dataclasses
import json
import re

import yaml

from tests.providers.protocols.probe import stream


@dataclasses.dataclass
class Exchange:
    kind: str
    status: int
    headers: dict
    body: bytes
    request: dict | None = None


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
    pass


_Loader.add_constructor("!binary", lambda _, node: base64.b64decode(node.value))


def _kind_of_url(url):
    """The kind whose protocol the URL speaks, or None for an API that Tenon does not use."""
    for pattern, kind in [
        ("/chat/completions", "openai/chat"),
        ("/responses", "openai"),
        ("/messages", "anthropic"),
        ("/invoke", "anthropic/bedrock"),
        ("enerateContent|/v1beta/models", "gemini"),
    ]:
        if re.search(pattern, url):
            return kind
    return None


def _body(holder):
    if "parsed_body" in holder:
        return json.dumps(holder["parsed_body"], default=str).encode()
    body = holder.get("body") or ""
    body = body.get("string", "") if isinstance(body, dict) else body
    return body.encode() if isinstance(body, str) else body


def _exchange(request, response):
    url = request.get("path") or request.get("url") or request["uri"]
    status = response.get("code") or response["status"]
    status = status["code"] if isinstance(status, dict) else status
    headers = response.get("headers") or {h["name"]: [h["value"]] for h in response["header"]}
    # Bedrock's error bodies are the same for every API.
    kind = _kind_of_url(url) or ("anthropic/bedrock" if status >= 400 else None)
    sent = json.loads(_body(request) or "null")
    headers = {name.lower(): str(values[0]) for name, values in headers.items()}
    return Exchange(kind, status, headers, _body(response), sent)


def _kind_of_payload(payload):
    if "response" in payload:
        return "openai"
    if payload.get("type", "").startswith("message"):
        return "anthropic"
    return "gemini" if "status" in payload.get("error", {}) else "openai/chat"


def _bare_body(path):
    body = json.loads(path.read_bytes())
    code = body.get("error", {}).get("code")
    status = 200 if "error" not in body else code if isinstance(code, int) else 400
    return [Exchange(_kind_of_payload(body), status, {}, path.read_bytes())]


def _bare_events(path):
    lines = [line for line in path.read_text().split("\n") if line]
    kind = _kind_of_payload(json.loads(lines[0]))
    replies = []
    for line in lines:
        if not replies or json.loads(line).get("type") in ("response.created", "message_start"):
            replies.append([])
        replies[-1].append(line)
    end = ["[DONE]"] if kind == "openai/chat" else []
    return [Exchange(kind, 200, {}, stream(kind, *events, *end)) for events in replies]


def load(path):
    """The exchanges of one file that use an API of Tenon's, in order."""
    if path.suffix == ".json":
        return _bare_body(path)
    if path.suffix == ".txt":
        return _bare_events(path)
    pairs = []
    for document in yaml.load_all(path.read_bytes(), _Loader):
        if "when" in document:
            pairs.append((document["when"], document["then"]))
        for each in document.get("interactions") or document.get("http_interactions") or []:
            pairs.append((each["request"], each["response"]))
    return [each for each in (_exchange(*pair) for pair in pairs) if each.kind]
