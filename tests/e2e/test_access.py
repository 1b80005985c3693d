"""Who may call the daemon: bearer tokens, TLS, client certificates and the listening rule."""

import json
import types

import grpc
import pytest
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from tests.support import PATIENCE, Run, call, pb, reply, write_config
from tests.support.operations import health, log_entries, reload
from tests.support.tls import Authority

TOKEN, OTHER, THIRD = (f"{name}-0123456789abcdef" for name in ("first", "other", "third"))
TOKENS = {"tokens": [{"file": "token"}]}
TLS = {"cert_file": "cert.pem", "key_file": "key.pem"}
OK, UNAUTHENTICATED = grpc.StatusCode.OK, grpc.StatusCode.UNAUTHENTICATED
UNAVAILABLE = grpc.StatusCode.UNAVAILABLE


def bearer(token):
    return [("authorization", f"Bearer {token}")]


@pytest.fixture
def put(tmp_path):
    """put(name, content) replaces a file beside the config in one step."""

    def replace(name, content):
        draft = tmp_path / "draft"
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(tmp_path / name)

    replace("token", TOKEN + "\n")
    return replace


@pytest.fixture
def config(model):
    model.always(reply("Hello."))
    return model.config()


@pytest.fixture
def issuer(tmp_path):
    """issuer(name) is a new authority's `ca`, with a `cert` and `key` for 127.0.0.1."""

    def make(name):
        authority = Authority(tmp_path, name)
        cert, key = authority.issue()
        return types.SimpleNamespace(ca=(tmp_path / f"{name}.pem").read_bytes(), cert=cert, key=key)

    return make


@pytest.fixture
def server(issuer, put):
    """The daemon's identity, in the files that TLS names."""
    identity = issuer("ca")
    put("cert.pem", identity.cert)
    put("key.pem", identity.key)
    return identity


def connect(daemon, ca, client=None):
    credentials = grpc.ssl_channel_credentials(ca, client and client.key, client and client.cert)
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    return grpc.secure_channel(daemon.address, credentials, options)


def run_over(channel, metadata=None):
    method = pb.AgentServiceStub(channel).Run
    return Run.of_call(
        method, pb.RunRequest(prompt="Hi."), timeout=PATIENCE, metadata=metadata
    ).code


def run_once(daemon, ca, client=None, metadata=None):
    with connect(daemon, ca, client) as channel:
        return run_over(channel, metadata)


class WithToken(grpc.StreamStreamClientInterceptor):
    def intercept_stream_stream(self, proceed, details, requests):
        return proceed(details._replace(metadata=bearer(TOKEN)), requests)


def served_methods(daemon):
    """Every method of every service, as reflection tells them to a caller with the token."""
    database = ProtoReflectionDescriptorDatabase(
        grpc.intercept_channel(daemon.channel, WithToken())
    )
    pool = descriptor_pool.DescriptorPool(database)
    services = [pool.FindServiceByName(name) for name in database.get_services()]
    return [f"/{each.full_name}/{method.name}" for each in services for method in each.methods]


def first_answer(daemon, method, metadata):
    """Sends an empty message, which is valid for every method, and returns the status."""
    stream = daemon.channel.stream_stream(method)(iter([b""]), PATIENCE, metadata)
    try:
        next(stream, None)
        return OK
    except grpc.RpcError as failure:
        return failure.code()
    finally:
        stream.cancel()


def test_a_missing_or_wrong_token_reaches_no_method_but_health(serve, model, config, put):
    daemon = serve(config | TOKENS)
    methods = served_methods(daemon)
    declared = {name.removesuffix("Stub") for name in vars(pb) if name.endswith("ServiceStub")} - {
        "ToolService",
        "GuardrailService",
        "RetrieverService",
    }
    assert {m.split("/")[1].removeprefix("tenon.v1.") for m in methods} == declared | {
        "grpc.health.v1.Health",
        "grpc.reflection.v1.ServerReflection",
        "grpc.reflection.v1alpha.ServerReflection",
    }
    wrong = [bearer(text) for text in (OTHER, TOKEN[:-1], TOKEN + "0", TOKEN.upper(), "")]
    wrong += [[], [("authorization", TOKEN)], bearer(OTHER) + bearer(TOKEN)]

    for method in methods:
        expected = OK if method.startswith("/grpc.health.") else UNAUTHENTICATED
        assert {first_answer(daemon, method, each) for each in wrong} == {expected}, method
    assert not model.requests
    for method in methods:
        assert first_answer(daemon, method, bearer(TOKEN)) != UNAUTHENTICATED, method
    assert first_answer(daemon, "/no.Such/Method", bearer(TOKEN)) == grpc.StatusCode.UNIMPLEMENTED


def test_a_token_file_may_be_saved_as_editors_do(serve, config, put):
    put("token", f"\ufeff#the-billing-service\r\n\r\n  {TOKEN} \r\n{OTHER}")
    daemon = serve(config | TOKENS)

    assert daemon.run(metadata=bearer(TOKEN)).code == OK
    assert daemon.run(metadata=[("authorization", f"bearer {OTHER}")]).code == OK
    assert daemon.run(metadata=bearer("#the-billing-service")).code == UNAUTHENTICATED


def test_a_token_is_tied_to_its_tenant_and_its_agents(serve, model, tools, put):
    put("acme", OTHER)
    tools.add("look")
    model.script(reply(call("look")), reply("Seen."))
    config = model.config(tools=[tools.source])
    config["agents"]["admin"] = config["agents"]["main"]
    tied = {"file": "acme", "tenant": "acme", "agents": ["main"]}
    daemon = serve(config | {"tokens": [{"file": "token"}, tied]})

    def run(**fields):
        return daemon.run(metadata=bearer(OTHER), **fields)

    def listed(token):
        answer = daemon.agents.ListAgents(pb.ListAgentsRequest(), metadata=bearer(token))
        return [agent.id for agent in answer.agents]

    assert run(agent_id="main").response.text == "Seen."
    assert dict(tools.calls[0].context) == {"tenant": "acme"}
    run(agent_id="admin").failed("FORBIDDEN", "PERMISSION_DENIED")
    run(agent_id="main", context={"tenant": "globex"}).failed("FORBIDDEN", "PERMISSION_DENIED")
    run(agent=pb.Agent(provider="mock", model="m")).failed("FORBIDDEN", "PERMISSION_DENIED")
    assert (listed(OTHER), listed(TOKEN)) == (["main"], ["admin", "main"])


def test_the_daemons_token_reaches_no_tool_and_no_provider(serve, model, tools, put, cli, tmp_path):
    seen = []
    tools.add("look", lambda: seen.extend(tools.context.invocation_metadata()))
    model.script(reply(call("look")), reply("Seen."))
    source = tools.source | {"forward_metadata": ["x-user"]}
    daemon = serve(model.config(tools=[source]) | TOKENS)

    assert daemon.run(metadata=[*bearer(TOKEN), ("x-user", "ada")]).code == OK

    assert ("x-user", "ada") in seen
    assert TOKEN not in repr(seen) + repr([vars(request) for request in model.requests])
    source["forward_metadata"] = ["Authorization"]
    done = cli("check", "-c", write_config(model.config(tools=[source]) | TOKENS, tmp_path))
    assert (done.returncode, "never forwarded" in done.stderr) == (2, True)


def test_tokens_rotate_and_a_lost_file_admits_no_one(serve, config, put, tmp_path):
    put("second", THIRD)
    daemon = serve(config | {"tokens": [{"file": "token"}, {"file": "second"}]})

    def admitted():
        return [
            each for each in (TOKEN, OTHER, THIRD) if daemon.run(metadata=bearer(each)).code == OK
        ]

    put("token", OTHER)
    daemon.wait_for_log("credentials changed")
    assert admitted() == [OTHER, THIRD]

    (tmp_path / "token").unlink()
    assert "tokens.0" in daemon.wait_for_log("bad credentials")
    assert admitted() == [THIRD]

    put("token", THIRD)
    daemon.wait_for_log("rights are unclear")
    assert admitted() == []
    assert daemon.run().code == UNAUTHENTICATED
    assert "0123456789abcdef" not in daemon.log


def test_a_reload_changes_rights_but_cannot_drop_the_tokens(serve, config, put):
    daemon = serve(config | TOKENS)

    assert "tokens: this change needs a restart" in reload(daemon, config)["problem"]
    assert daemon.run().code == UNAUTHENTICATED

    reload(daemon, config | {"tokens": [{"file": "token", "agents": ["other"]}]})
    daemon.run(metadata=bearer(TOKEN)).failed("FORBIDDEN", "PERMISSION_DENIED")


def test_a_certificate_rotates_only_once_its_key_is_there(serve, config, server, issuer, put):
    daemon = serve(config | {"tls": TLS}, listen="127.0.0.1:0")
    renewed = issuer("renewed")
    assert daemon.run().code == UNAVAILABLE

    with connect(daemon, server.ca) as early:
        assert run_over(early) == OK
        put("cert.pem", renewed.cert)
        daemon.wait_for_log("key_file is not the key")
        assert run_once(daemon, server.ca) == OK

        put("key.pem", renewed.key)
        daemon.wait_for_log("credentials changed")
        assert (run_once(daemon, renewed.ca), run_once(daemon, server.ca)) == (OK, UNAVAILABLE)
        assert run_over(early) == OK
    assert len(log_entries(daemon, "bad credentials")) == 1


def test_client_certificates_are_required_and_rotate(serve, config, server, issuer, put):
    ours, theirs = issuer("ours"), issuer("theirs")
    put("clients.pem", ours.ca)
    daemon = serve(config | {"tls": TLS | {"client_ca_file": "clients.pem"}}, listen="127.0.0.1:0")

    def admitted():
        return [run_once(daemon, server.ca, client) == OK for client in (None, ours, theirs)]

    assert admitted() == [False, True, False]
    put("clients.pem", theirs.ca)
    daemon.wait_for_log("credentials changed")
    assert admitted() == [False, False, True]
    with connect(daemon, server.ca, theirs) as channel:
        assert health(channel) == "SERVING"


def test_the_commands_connect_with_tls_and_a_token(serve, config, server, put, cli):
    config |= {"tls": TLS | {"client_ca_file": "ca.pem"}, "collections": {"help": {}}}
    daemon = serve(config | TOKENS, listen="127.0.0.1:0")
    put("note.md", "Refunds take five days.")
    plain = ["--connect", daemon.address]
    tls = [*plain, "--ca-file", "ca.pem", "--cert-file", "cert.pem", "--key-file", "key.pem"]
    full = [*tls, "--token-file", "token"]

    assert cli("health", *tls).stdout == "ready\n"
    assert cli("run", *full, "-p", "Hi.").stdout == "Hello.\n"
    assert "not_found" in cli("resume", *full, "run_1.1", "--approve").stderr
    assert cli("index", *full, "help", "note.md").stdout.startswith("indexed 1 documents")
    assert cli("index", *full, "help", "--delete", "note.md").stdout == "deleted 1 of 1 documents\n"
    for args, cause in [
        (["run", *tls, "-p", "Hi."], "--token-file"),
        (["health", *plain], "TLS"),
        (["health", *tls, "--server-name", "other.test"], "TLS"),
    ]:
        done = cli(*args)
        assert (done.returncode, cause in done.stderr) == (1, True), done.stderr


def test_a_command_sends_no_token_in_the_clear_beyond_loopback(cli, put):
    # Only the spellings of loopback that `listen` knows count as local.
    done = cli("health", "--connect", "ipv4:127.0.0.1:0", "--token-file", "token")

    assert (done.returncode, "add --tls" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "settings, allowed",
    [
        ({}, False),
        (TOKENS, False),
        ({"tls": TLS}, False),
        ({"tls": TLS} | TOKENS, True),
        ({"tls": TLS | {"client_ca_file": "ca.pem"}}, True),
    ],
)
def test_check_applies_the_listening_rule(cli, config, server, tmp_path, settings, allowed):
    done = cli(
        "check", "-c", write_config(config | settings | {"listen": "0.0.0.0:7411"}, tmp_path)
    )

    assert done.returncode == (0 if allowed else 2)
    assert allowed or "listen: refusing to listen on 0.0.0.0:7411" in done.stderr


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"tokens": []}, "at least one"),
        ({"tokens": None}, "at least one"),
        ({"tokens": [{"file": "token", "agents": []}]}, "at least one"),
        ({"tokens": [{"file": "token", "tenant": "${TENANT:-}"}]}, "`tenant` is empty"),
        ({"tokens": [{"tenant": "acme"}]}, "`file` is needed"),
        ({"tokens": [{"file": "missing"}]}, "No such file"),
        ({"tokens": [{"file": "empty"}]}, "has no token"),
        ({"tokens": [{"file": "short"}]}, "short:2: a token has 16"),
        ({"tokens": [{"file": "token"}, {"file": "token", "tenant": "a"}]}, "earlier entry"),
        ({"tls": {}}, "`cert_file` must name a file"),
        ({"tls": TLS | {"client_ca_file": ""}}, "`client_ca_file` must name a file"),
        ({"tls": TLS | {"client_ca_file": "empty"}}, "empty is empty"),
        ({"tls": TLS | {"client_ca_file": "token"}}, "client_ca_file has no PEM certificate"),
        ({"tls": TLS | {"cert_file": "key.pem"}}, "cert_file has no PEM certificate"),
        ({"tls": TLS | {"key_file": "cert.pem"}}, "key_file has no PEM private key"),
        ({"tls": TLS | {"cert_file": "ca.pem"}}, "key_file is not the key"),
        ({"listen": 8080}, "neither unix:PATH nor HOST:PORT"),
        ({"metrics": 9464}, "HOST:PORT"),
    ],
    ids=json.dumps,
)
def test_check_names_what_is_wrong_with_credentials(cli, config, server, put, settings, cause):
    put("empty", "")
    put("short", f"{TOKEN}\nhunter2\n")
    put("tenon.yaml", json.dumps(config | settings))

    done = cli("check", "-c", "tenon.yaml")

    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert "hunter2" not in done.stderr


def test_a_run_in_the_process_needs_none_of_the_daemons_secrets(cli, config, tmp_path):
    file = write_config(config | {"tls": TLS} | TOKENS, tmp_path)

    assert cli("run", "-c", file, "-p", "Hi.").stdout == "Hello.\n"
