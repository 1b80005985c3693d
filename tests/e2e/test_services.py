"""The daemon as a gRPC server: where it listens, health, reflection and the schema service."""

import json
import os
import stat
import subprocess

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support import (
    PATIENCE,
    answer,
    call,
    clean_env,
    need_conda,
    obj,
    pb,
    reply,
    write_config,
)
from tests.support.dialects import check_anthropic, check_gemini, check_openai

STARS = obj(
    ["note"], stars={"type": "integer", "maximum": 5}, note={"format": "date", "type": "string"}
)
SOURCE = {"json": json.dumps(STARS)}


def test_only_its_owner_can_open_the_socket(agent):
    mode = os.stat(agent().address.removeprefix("unix:")).st_mode

    assert stat.S_ISSOCK(mode) and not mode & 0o077


def test_loopback_tcp_is_served_on_request(model, serve):
    model.script(reply("Hello."))
    daemon = serve(model.config(), listen="127.0.0.1:0")

    assert daemon.address.startswith("127.0.0.1:")
    assert daemon.run().response.text == "Hello."


def test_any_other_address_is_refused_without_tls(model, cli, tmp_path):
    # This range is reserved for documentation, so no machine could bind it.
    done = cli("serve", "-c", write_config(model.config(), tmp_path), "--listen", "192.0.2.1:0")

    assert done.returncode == 2
    assert "TLS" in done.stderr


def test_the_health_service_reports_serving(agent):
    health = health_pb2_grpc.HealthStub(agent().channel)

    status = health.Check(health_pb2.HealthCheckRequest(), timeout=PATIENCE).status

    assert status == health_pb2.HealthCheckResponse.SERVING


def test_a_run_that_needs_no_state_writes_nothing(model, serve, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    model.script(reply("Hello."))
    daemon = serve(model.config(), env=clean_env(home))

    assert daemon.run().response.text == "Hello."
    daemon.stop()

    assert sorted(path.name for path in tmp_path.rglob("*")) == ["home", "tenon.yaml"]


@pytest.mark.timeout(600)  # The first run installs grpcurl.
def test_grpcurl_streams_a_run_with_reflection_alone(model, tools, serve, tmp_path):
    program = need_conda("grpcurl=1.9.3")
    tools.add("look")
    model.script(reply(call("look")), answer({"stars": 4}))
    config = model.config(output_schema=STARS, output_mode="prompted", tools=[tools.source])
    address = serve(config, listen="127.0.0.1:0").address

    def grpcurl(*args):
        command = [program, "-plaintext", *args]
        return subprocess.check_output(command, text=True, env=clean_env(tmp_path))

    services = grpcurl(address, "list").split()
    stream = grpcurl("-d", '{"prompt": "Rate it."}', address, "tenon.v1.AgentService/StreamRun")

    assert {f"tenon.v1.{name}Service" for name in ("Agent", "Completion", "Schema")} < set(services)
    events = json.loads("[" + stream.replace("}\n{", "},{") + "]")
    assert [event["tool_call"]["name"] for event in events if "tool_call" in event] == ["look"]
    assert events[-1]["response"]["output_json"] == '{"stars":4}'


def test_check_lists_every_problem_with_its_pointer(agent):
    schemas = agent().schemas
    faulty = obj(a={"type": "strng"}, b={"type": "string", "patern": "x"})

    result = schemas.Check(pb.CheckRequest(schema={"json": json.dumps(faulty)}))

    assert schemas.Check(pb.CheckRequest(schema=SOURCE)).valid and not result.valid
    assert [p.pointer[:13] for p in result.problems] == ["/properties/a", "/properties/b"]


def test_adapt_gives_what_each_provider_accepts_and_says_what_it_cannot(agent):
    schemas = agent().schemas
    checks = {"openai": check_openai, "anthropic": check_anthropic, "gemini": check_gemini}
    adapted = {k: schemas.Adapt(pb.AdaptRequest(schema=SOURCE, provider=k)) for k in checks}
    recursive = {"json": json.dumps(obj(["next"], next={"$ref": "#"}))}

    for kind, check in checks.items():
        assert adapted[kind].strict and not check(json.loads(adapted[kind].schema_json))
    assert "maximum" in " ".join(adapted["anthropic"].notes)
    loose = schemas.Adapt(pb.AdaptRequest(schema=recursive, provider="anthropic"))
    assert not loose.strict and loose.reason


def test_validate_names_each_violation(agent):
    schemas = agent().schemas

    def faults(text, **fields):
        result = schemas.Validate(pb.ValidateRequest(schema=SOURCE, value_json=text, **fields))
        assert result.valid == (not result.violations)
        return [(violation.pointer, violation.keyword) for violation in result.violations]

    assert faults('{"stars":5}') == []
    assert faults('{"stars":6,"note":"x"}') == [("/stars", "maximum"), ("/note", "format")]
    assert faults('{"stars":5,"note":"x"}', ignore_formats=True) == []
    assert faults('{"stars":5,"note":null}') == [("/note", "type")]
    assert faults("{") == [("", "json")]


def test_a_bad_schema_or_provider_is_an_invalid_argument(agent):
    schemas = agent().schemas
    for method, request in [
        (schemas.Validate, pb.ValidateRequest(schema={"json": '{"type":7}'}, value_json="1")),
        (schemas.Adapt, pb.AdaptRequest(schema={"json": "{"}, provider="openai")),
        (schemas.Adapt, pb.AdaptRequest(schema=SOURCE, provider="opnai")),
    ]:
        with pytest.raises(grpc.RpcError) as failure:
            method(request)
        assert failure.value.code() == grpc.StatusCode.INVALID_ARGUMENT
