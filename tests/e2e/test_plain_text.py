"""What may leave the machine without TLS. The far hosts here are never dialled or looked up:
`tenon check` makes no connection, and a daemon without runs has nothing to send."""

import pytest

from tests.support import reply, write_config
from tests.support.operations import log_entries
from tests.support.tls import Proxy

FAR = "far.invalid"
URL = f"http://{FAR}:8080/v1"
SECRET = "hush-0123456789"
ALLOW = "TENON_PLAINTEXT_HOSTS"


@pytest.fixture
def check(cli, tmp_path):
    """check(provider, env, **agent_fields) tells whether the config is refused for plain text."""

    def refused(provider=None, env=None, top=None, **fields):
        config = {
            "providers": {"p": {"kind": "openai/chat"} | (provider or {})},
            "agents": {"main": {"provider": "p", "model": "m"} | fields},
        } | (top or {})
        env = {"TOKEN": SECRET} | (env or {})
        done = cli("check", "-c", write_config(config, tmp_path), env=env)
        assert done.returncode == 0 or ALLOW in done.stderr, done.stderr
        assert SECRET not in done.stderr
        return done.returncode != 0

    return refused


def store(url, **env):
    return {"top": {"store": f"postgresql://me:{SECRET}@{url}"}, "env": env}


def mcp(url=URL, **keys):
    return {"tools": [{"mcp": {"url": url}} | keys]}


EXPOSED = {
    "a tool": {"tools": [{"grpc": f"{FAR}:1", "token_env": "TOKEN"}]},
    "a method": {"tools": [{"grpc": f"{FAR}:1", "methods": ["p.S/M"]}]},
    "a guardrail": {"guardrails": [{"stage": "input", "grpc": f"{FAR}:1"}]},
    "a retriever": {"retrieval": [{"grpc": f"{FAR}:1", "token_env": "TOKEN"}]},
    "an MCP token": mcp(token_env="TOKEN"),
    "an MCP header": mcp(headers={"x-key": SECRET}),
    "MCP metadata": mcp(forward_metadata=["x-user"]),
    "an MCP password": mcp(f"http://me:{SECRET}@{FAR}/mcp"),
    "an MCP query": mcp(f"{URL}?key={SECRET}"),
    "a named key": {"provider": {"base_url": URL, "api_key_env": "TOKEN"}},
    "a key that is not set yet": {"provider": {"base_url": URL, "api_key_env": "LATER"}},
    "the vendor's key": {"env": {"OPENAI_BASE_URL": URL, "OPENAI_API_KEY": SECRET}},
    "a header": {"provider": {"base_url": URL, "headers": {"x-token": SECRET}}},
    "a password": {"provider": {"base_url": f"http://me:{SECRET}@{FAR}"}},
    "a query": {"provider": {"base_url": f"{URL}?key={SECRET}"}},
    "an embeddings key": {
        "top": {
            "collections": {
                "c": {"embeddings": {"model": "m", "base_url": URL, "api_key_env": "TOKEN"}}
            }
        }
    },
    "a store": store(f"{FAR}/db"),
    "a store's second host": store(f"localhost:1,{FAR}:2/db?sslmode=prefer"),
    "a store in a variable": store("/db", PGHOST=FAR),
    "a signature": {"provider": {"kind": "anthropic/bedrock", "base_url": URL, "region": "r-1"}},
}


@pytest.mark.parametrize("name", EXPOSED)
def test_plain_text_to_another_machine_is_refused_unless_its_host_is_listed(check, name):
    def listing(hosts):
        return EXPOSED[name] | {"env": EXPOSED[name].get("env", {}) | {ALLOW: hosts}}

    assert check(**EXPOSED[name])
    assert check(**listing("other.invalid"))
    assert not check(**listing(f"other.invalid,{FAR}"))


def test_tls_or_a_url_without_credentials_needs_no_listing(check):
    assert not check(tools=[{"grpc": f"{FAR}:1", "tls": {}, "token_env": "TOKEN"}])
    assert not check(**store(f"{FAR}/db?sslmode=verify-full"))
    assert not check(**store(f"{FAR}/db", PGSSLMODE="require"))
    assert not check(**store("[::1]/db"))
    assert not check({"base_url": f"https://{FAR}", "api_key_env": "TOKEN"})
    assert not check({"base_url": f"{URL}?api-version=1"}, {"OPENAI_API_KEY": SECRET}, **mcp())


@pytest.mark.parametrize(
    ("address", "hosts", "refused"),
    [
        ("unix:tools.sock", "", False),
        ("LocalHost:1", "", False),
        ("127.8.0.1:1", "", False),
        ("[::1]:1", "", False),
        ("0.0.0.0:1", "", False),
        ("dns:///localhost:1", "", False),
        ("127.0.0.1.invalid:1", "", True),
        ("localhost.invalid:1", "", True),
        ("ipv4:127.0.0.1:1,192.0.2.1:1", "", True),
        ("dns:///a.mesh.invalid:1", "x.invalid, *.MESH.invalid\n", False),
        ("mesh.invalid.invalid:1", "*.mesh.invalid", True),
        ("far.invalid:1", "far.invalid:1", False),
        ("far.invalid:2", "far.invalid:1", True),
        ("[2001:db8::1]:1", "[2001:db8::1]", False),
        ("far.invalid:1", "*", False),
    ],
)
def test_which_addresses_are_this_machine_or_listed(check, address, hosts, refused):
    assert check(env={ALLOW: hosts}, tools=[{"grpc": address}]) == refused


@pytest.mark.parametrize(
    ("env", "refused"),
    [
        ({"OTEL_EXPORTER_OTLP_HEADERS": f"x-key={SECRET}"}, True),
        ({"OTEL_EXPORTER_OTLP_HEADERS": f"x-key={SECRET}", ALLOW: FAR}, False),
        ({}, False),
    ],
)
def test_tracing_is_off_rather_than_send_its_headers_in_plain_text(model, serve, env, refused):
    daemon = serve(model.config(), env={"OTEL_EXPORTER_OTLP_ENDPOINT": URL} | env)
    daemon.stop()

    assert ("in plain text" in daemon.log) == refused and SECRET not in daemon.log
    assert len(log_entries(daemon, "bad tracing variable")) == refused


@pytest.mark.parametrize(("hosts", "cause"), [("", "in plain text"), (FAR, "absent")])
def test_a_command_sends_its_token_in_plain_text_only_to_a_listed_host(cli, hosts, cause):
    # The token's file is missing, so the command ends before it connects either way.
    done = cli("health", "--connect", f"{FAR}:1", "--token-file", "absent", env={ALLOW: hosts})

    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_plain_text_for_this_machine_never_goes_through_a_proxy(model, serve, cleanup, variable):
    model.script(reply("Hello."))
    proxy = cleanup.enter_context(Proxy(model.url.split("/")[2]))

    run = serve(model.config(), env={variable: f"http://{proxy.address}"}).run()

    assert run.response.text == "Hello." and not proxy.connections
