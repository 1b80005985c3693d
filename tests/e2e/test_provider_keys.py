"""How the daemon proves itself to a provider, and keeps its secrets."""

import pytest

from tests.support import HttpError, reply

TOKEN = "session-token-0123456789"
AWS = {
    "AWS_ACCESS_KEY_ID": "AKIDEXAMPLE",
    "AWS_SECRET_ACCESS_KEY": "secret-access-key-0123456789",
    "AWS_SESSION_TOKEN": TOKEN,
}


def keyless(model, **provider_fields):
    config = model.config(provider_fields)
    del config["providers"]["mock"]["api_key_env"]
    return config


@pytest.mark.parametrize("protocol", ["anthropic/bedrock"])
def test_bedrock_requests_are_signed_and_the_token_stays_secret(model, serve):
    model.script(reply("Hello."), HttpError(403, f"Bad signature over token:{TOKEN}"))
    daemon = serve(keyless(model, log_requests=True), env=AWS)

    assert daemon.stream().text == "Hello."
    denied = daemon.run()

    headers = model.requests[0].headers
    assert "/us-east-1/bedrock/aws4_request" in headers["authorization"]
    assert headers["x-amz-security-token"] == TOKEN
    assert denied.details.endswith("Bad signature over token:***")
    daemon.wait_for_log("invoke-with-response-stream")
    assert TOKEN not in daemon.log and "Signature=" not in daemon.log


@pytest.mark.parametrize("protocol", ["openai/chat", "anthropic/bedrock"])
def test_a_configured_host_is_called_with_no_key(model, serve):
    env = {"OPENAI_API_KEY": "sk-vendor", "AWS_BEARER_TOKEN_BEDROCK": "sk-vendor"}

    run = serve(keyless(model), env=env).run()

    assert run.error.provider.http_status == 401
    assert "authorization" not in model.requests[0].headers
    model.rejections.clear()


def test_a_missing_key_fails_the_run_and_names_its_variable(model, agent):
    run = agent({"api_key_env": "ABSENT_KEY"}).run()

    assert "set ABSENT_KEY" in run.details and not model.requests


def test_a_configured_header_that_the_provider_echoes_is_masked(model, agent):
    model.script(HttpError(400, "Neither hunter2 nor swordfish will do for billing"))
    provider = {"headers": {"X-Proxy-Auth": "Bearer hunter2", "X-Team": "billing"}}

    run = agent(provider, settings={"headers": {"X-Token": "swordfish"}}).run()

    assert run.details.endswith("Neither *** nor *** will do for billing")
