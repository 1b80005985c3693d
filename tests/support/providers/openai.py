"""What OpenAI's two APIs have in common."""

import base64
import json
import re

from tests.support import dialects
from tests.support.providers.request import Rejected, require, require_none
from tests.support.providers.script import Call

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def read_tool(request, function):
    name, schema, strict = function["name"], function["parameters"], function.get("strict", False)
    require_none((dialects.check_openai if strict else dialects.check_openai_loose)(schema), name)
    request.add_tool(name, NAME, schema, strict, function.get("description", ""))


def read_format(request, format):
    require(NAME.fullmatch(format["name"]), "illegal name for the response format")
    request.schema = format["schema"]
    check = dialects.check_openai if format.get("strict") else dialects.check_object_root
    require_none(check(request.schema), "response_format")


def read_call(function, id):
    require(len(id) <= 40, f"call id {id} is too long")
    try:
        # Compatible servers parse replayed arguments to fill their chat templates.
        require(isinstance(json.loads(function["arguments"]), dict), "arguments must be an object")
    except ValueError:
        raise Rejected(f"the arguments of {id} are not JSON") from None
    return Call(function["name"], function["arguments"], id)


def read_data_url(url):
    media_type, data = re.fullmatch(r"data:([^;]+);base64,(.*)", url).groups()
    return media_type, base64.b64decode(data, validate=True)


def error_body(status, message, code=None):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}
