"""Bedrock requests are signed as botocore signs them. The sources of credentials have their own
tests in tests/providers/aws."""

from urllib.parse import quote, urlsplit

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from tests.support import overloaded, reply

MODEL = "anthropic.claude-sonnet-4-5-20250929-v1:0"
ARN = f"arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.{MODEL}"
KEYS = {"AWS_ACCESS_KEY_ID": "AKIDTEST", "AWS_SECRET_ACCESS_KEY": "se/cr+et"}
TOKEN = "Fwo/GZX+Iv=="


@pytest.fixture
def protocol():
    return "anthropic/bedrock"


def without_api_key(model, name=MODEL, **provider_fields):
    config = model.config(provider_fields, model=name)
    for field in {"api_key_env", "region"} - provider_fields.keys():
        del config["providers"]["mock"][field]
    return config


def botocore_authorization(model, seen, region, token=None):
    """What botocore would put on the request that arrived."""
    added_by_transport = {"accept", "authorization", "content-length", "host"}
    signed = seen.headers["authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")
    names = seen.headers.keys() - added_by_transport | {"accept"} & set(signed)
    request = AWSRequest(
        "POST",
        f"http://{urlsplit(model.url).netloc}{seen.path}",
        {name: seen.headers[name] for name in names},
        seen.raw.encode(),
    )
    request.context["timestamp"] = seen.headers["x-amz-date"]
    signer = SigV4Auth(Credentials(*KEYS.values(), token), "bedrock", region)
    text = signer.string_to_sign(request, signer.canonical_request(request))
    signer._inject_signature_to_request(request, signer.signature(text, request))
    return request.headers["Authorization"]


@pytest.mark.parametrize("token", [None, TOKEN])
@pytest.mark.parametrize("name", [MODEL, ARN])
def test_every_attempt_has_botocores_signature(serve, model, name, token):
    model.script(overloaded(), reply("Signed."))
    config = without_api_key(model, name, region="eu-west-1", headers={"X-Team": "a   b"})
    daemon = serve(config, env=KEYS | ({"AWS_SESSION_TOKEN": token} if token else {}))

    assert daemon.run("Grüße, 世界").response.text == "Signed."

    assert len(model.requests) == 2
    for seen in model.requests:
        assert seen.path == f"/model/{quote(name, safe='')}/invoke-with-response-stream"
        assert seen.headers.get("x-amz-security-token") == token
        expected = botocore_authorization(model, seen, "eu-west-1", token)
        assert seen.headers["authorization"] == expected


def test_a_profile_supplies_the_keys_and_the_region(serve, model, tmp_path):
    (tmp_path / "keys").write_text(
        "[work]\n" + "".join(f"{k.lower()}={v}\n" for k, v in KEYS.items())
    )
    (tmp_path / "config").write_text("[profile work]\nregion = ap-south-1\n")
    env = {
        "AWS_PROFILE": "work",
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "keys"),
        "AWS_CONFIG_FILE": str(tmp_path / "config"),
    }
    model.script(reply("Signed."))

    assert serve(without_api_key(model), env=env).run().response.text == "Signed."

    [seen] = model.requests
    assert seen.headers["authorization"] == botocore_authorization(model, seen, "ap-south-1")
