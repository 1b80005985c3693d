"""The test providers reject what real ones do. A lenient one would hide faults from every test."""

import http.client
import json
from urllib.parse import urlsplit

import pytest

from tests.support import API_KEY, Reasoning, array, call, obj, reply
from tests.support.dialects import check_anthropic, check_gemini, check_openai

USER = {"role": "user", "content": "Hello."}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
USE = {"type": "tool_use", "id": "a", "name": "look", "input": {}}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "x"}]}


def said(*blocks):
    return {"role": "assistant", "content": blocks}


def post(model, messages=(USER,), name="look", **fields):
    body = {"model": "m", "max_tokens": 9, "stream": True, "messages": messages}
    body["tools"] = [{"name": name, "input_schema": obj()}]
    headers = {"x-api-key": API_KEY, "anthropic-version": "2023-06-01"}
    headers["content-type"] = "application/json"
    connection = http.client.HTTPConnection(urlsplit(model.url).netloc)
    connection.request("POST", "/v1/messages", json.dumps(body | fields), headers)
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.parametrize("protocol", ["anthropic"])
@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"messages": [USER, said(THINKING, USE), USER]}, "got results []"),
        ({"messages": [RESULT]}, "calls [] got"),
        ({"messages": [USER, *[said(THINKING, USE), RESULT] * 2]}, "bad call ids"),
        ({"messages": [USER, said({"type": "text", "text": ""}), USER]}, "empty text"),
        ({"messages": [USER, said(USE), RESULT]}, "lacks its signature"),
        ({"messages": [USER, said(THINKING | {"signature": "x"}, USE), RESULT]}, "invalid sign"),
        ({"name": "depot.list"}, "illegal tool name"),
        ({"output_config": {"format": {"schema": {"type": "object"}}}}, "additionalProperties"),
    ],
)
def test_a_faulty_request_gets_a_400(model, fields, reason):
    model.always(reply(Reasoning("Hm.", "c2ln"), call("look", id="a")))
    assert post(model) == post(model, [USER, said(THINKING, USE), RESULT]) == 200

    assert post(model, **fields) == 400
    assert reason in model.rejections.pop()


@pytest.mark.parametrize(
    ("schema", "accepted_by"),
    [
        (obj(default="string"), {check_openai, check_anthropic, check_gemini}),
        (obj(["a"], a="string"), {check_anthropic, check_gemini}),
        (obj(a={"type": "integer", "minimum": 1}), {check_openai, check_gemini}),
        (obj(a={"type": "string", "default": "x"}), {check_anthropic}),
        (obj(a=array({"$ref": "#"})), {check_openai}),
        (obj(["a"], a={"$ref": "#"}), {check_gemini}),
        (obj(a={"type": "string", "pattern": "^(?!-)"}), set()),
        (obj(a={"$ref": "#/$defs/Gone"}), set()),
    ],
)
def test_each_dialect_takes_its_own_subset(schema, accepted_by):
    checks = (check_openai, check_anthropic, check_gemini)

    assert {check for check in checks if not check(schema)} == accepted_by
