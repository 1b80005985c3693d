"""Which failures are worth another try, another output mode, or neither. All are synthetic."""

import email.utils
import json
import time

import pytest

from tests.providers.protocols.probe import decode


def failure(status, message="No", headers=None, **fields):
    body = json.dumps({"error": {"message": message} | fields})
    return decode("openai/chat", body, status=status, headers=headers)


def test_only_some_statuses_are_retried():
    statuses = [301, 400, 401, 402, 403, 404, 408, 409, 413, 422, 429, 500, 502, 529]
    retried = [status for status in statuses if failure(status)["failure"] == "transient"]
    assert retried == [408, 409, 429, 500, 502, 529]


def test_the_providers_own_advice_wins():
    assert failure(400, headers={"X-Should-Retry": "true"})["failure"] == "transient"
    assert failure(503, headers={"x-should-retry": "false"})["failure"] == "permanent"


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "insufficient_quota"},
        {"code": "project_spend_limit_exceeded"},
        {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}},
        {"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]},
    ],
)
def test_a_spent_quota_is_permanent(fields):
    assert failure(429, **fields)["failure"] == "permanent"


@pytest.mark.parametrize(
    "headers, seconds",
    [
        ({"Retry-After": "2"}, 2),
        ({"Retry-After": "1", "Retry-After-Ms": "0"}, 0),
        ({"retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "1e30"}, 86400),
        ({"retry-after": "-1"}, None),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
    ],
)
def test_the_wait_comes_from_the_headers(headers, seconds):
    assert failure(429, headers=headers).get("retry_after") == seconds


def test_the_wait_may_be_a_date_or_in_the_body():
    date = email.utils.formatdate(time.time() + 3600, usegmt=True)
    got = decode("openai/chat", "", status=503, headers={"retry-after": date}, split=False)
    assert 3000 < got["retry_after"] <= 3600
    assert failure(429, details=[{"retryDelay": "34.4s"}])["retry_after"] == 34.4


@pytest.mark.parametrize(
    "status, message, rejected",
    [
        (400, "Invalid schema for response_format 'answer': In context=(), ...", True),
        (400, "output_config.format: Extra inputs are not permitted", True),
        (400, "tools.0.custom.strict: Extra inputs are not permitted", True),
        (400, "json mode cannot be combined with tool/function calling", True),
        (
            400,
            "Function calling with a response mime type: 'application/json' is unsupported",
            True,
        ),
        (400, "deepseek-reasoner does not support this tool_choice", True),
        (404, "No endpoints found that support tool use.", True),
        (500, "JSON schema conversion failed", True),
        (400, "Maximum context length exceeded (90 tokens in the response_format schema)", False),
        (400, "Access is restricted in your district", False),
        (429, "Too many schema compilations", False),
    ],
)
def test_a_rejected_mode_is_told_from_other_bad_requests(status, message, rejected):
    assert (failure(status, message)["failure"] == "mode_rejected") == rejected


@pytest.mark.parametrize(
    "body, message",
    [
        ('{"error":"model not found"}', "model not found"),
        ('[{"error":{"message":"Listed"}}]', "Listed"),
        (
            '{"detail":[{"msg":"Extra","loc":["body","x"],"input":"private"}]}',
            'Extra at ["body","x"]',
        ),
        (
            '{"error":{"message":"Outer","metadata":{"raw":"{\\"message\\":\\"In\\"}"}}}',
            "Outer: In",
        ),
        (b"upstream\r\n\x1b[31mreset \xff", "upstream [31mreset \ufffd"),
        ('{"failed_generation":"private', "the provider gave no reason"),
        ("é" * 5000, "é" * 512 + "..."),
    ],
    ids=range(7),
)
def test_the_message_is_one_bounded_line_without_the_request_or_the_output(body, message):
    assert decode("openai/chat", body, status=400)["error"] == message
