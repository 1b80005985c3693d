"""Input past each limit of docs/limits.md, given to a daemon that has 512 MB."""

import itertools
import json
import resource
import subprocess

import pytest
from google.protobuf import descriptor_pb2

from tests.stress.usage import COSTS, MIB, cap_memory, measured
from tests.support import PATIENCE, TENON, Raw, Run, call, clean_env, obj, pb, reply
from tests.support.providers import chat

CAP_MIB = 512_000_000 // MIB


@pytest.fixture
def capped(request, model, tools, serve, cleanup):
    """capped(**agent_fields) starts a daemon, which must still serve a run after the test."""

    def start(**fields):
        sources = {"tools": [tools.source]} if tools.names else {}
        daemon = serve(model.config(None, **(sources | fields)) | {"workers": 2})
        cap_memory(daemon, CAP_MIB)
        cleanup.callback(check_still_serves, daemon)
        return daemon, measured(daemon, request.node.name.removeprefix("test_"))

    def check_still_serves(daemon):
        model.script(reply("Still here."))
        assert daemon.run(agent={"provider": "mock", "model": "m"}).response.text == "Still here."

    return start


def chain(length, link):
    """Definitions that each lead to the next."""
    links = {f"d{i}": link({"$ref": f"#/$defs/d{i + 1}"}) for i in range(length)}
    return {"$ref": "#/$defs/d0", "$defs": links | {f"d{length}": {"type": "integer"}}}


def message_chain(length):
    """Protobuf messages that each hold the next."""
    files = descriptor_pb2.FileDescriptorSet()
    file = files.file.add(name="t.proto", syntax="proto3")
    for i in range(length):
        field = {"name": "a", "number": 1, "type_name": f"M{(i + 1) % length}"}
        file.message_type.add(name=f"M{i}", field=[field])
    return {"protobuf": {"descriptor_set": files.SerializeToString(), "message": "M0"}}


def text(schema):
    return {"json": json.dumps(schema)}


def under_a_long_name(schema):
    return obj(**{"a" * 3 * MIB: obj(**{f"p{i}": schema for i in range(20_000)})})


def typed_under_a_long_name():
    typeless = {"object": {"properties": [{"name": f"p{i}"} for i in range(20_000)]}}
    return {"typed": {"object": {"properties": [{"name": "a" * 3 * MIB, "schema": typeless}]}}}


SCHEMAS = {
    "size": (lambda: text({"description": "a" * 9 * MIB}), "8 MiB"),
    "size_of_a_whole_request": (lambda: text({"description": "a" * 60 * MIB}), "8 MiB"),
    "size_as_a_message": (lambda: {"typed": {"description": "a" * 60 * MIB}}, "8 MiB"),
    "faults_under_a_long_name": (lambda: text(under_a_long_name({"type": 1})), 'as in "null"'),
    "faults_under_a_long_name_in_a_message": (typed_under_a_long_name, "has no type"),
    "depth": (lambda: {"json": '{"not":' * 1_000_000}, "256 levels"),
    "subschemas": (lambda: text({"anyOf": [{}] * 2_000_000}), "100,000"),
    "references_in_a_row": (lambda: text(chain(50_000, lambda next: next)), "128"),
    "pattern_size": (lambda: text({"pattern": "\\S" * MIB}), "limit"),
    "protobuf_messages": (lambda: message_chain(200_000), "limit"),
}


@pytest.mark.parametrize("name", SCHEMAS)
def test_schema(capped, model, name):
    make, limit = SCHEMAS[name]
    schema = make()
    daemon, measuring = capped()

    with measuring:
        run = daemon.run(output_schema=schema)

    assert limit in run.failed("INVALID_REQUEST", "INVALID_ARGUMENT").message
    assert not model.requests


EXPANDING = {
    "doubling_references": lambda: text(chain(60, lambda next: obj(a=next, b=next))),
    "doubling_unions": lambda: text(chain(40, lambda next: {"anyOf": [next, next]})),
    "multiplied_unions": lambda: text(
        {"allOf": [{"anyOf": [{"required": [f"{x}{i}"]} for x in "ab"]} for i in range(60)]}
    ),
    "notes_under_a_long_name": lambda: text(under_a_long_name({"not": {"const": 1}})),
    "a_long_chain": lambda: text(chain(20_000, lambda next: obj(a=next))),
    "a_long_chain_of_messages": lambda: message_chain(20_000),
}


@pytest.mark.parametrize("name", EXPANDING)
def test_expansion(capped, name):
    schema = EXPANDING[name]()
    daemon, measuring = capped()

    with measuring:
        adapted = daemon.schemas.Adapt(pb.AdaptRequest(schema=schema, provider="openai"))

    assert adapted.ByteSize() < 2 * pb.SchemaSource(**schema).ByteSize() + 2 * MIB


VALUES = {
    "depth": ({}, lambda: "[" * 60 * MIB, "256 levels"),
    "count": ({}, lambda: "[" + "0," * 30 * MIB + "0]", "4,000,000 values"),
    "exponent": ({"maximum": 1}, lambda: "1e" + "9" * 60 * MIB, "15 digits"),
    "pattern_steps": ({"pattern": "^(a+)+$"}, lambda: json.dumps("a" * 60 + "!"), "limit"),
    "pattern_steps_in_many_strings": (
        {"items": {"not": {"pattern": "^(a+)+$"}}},
        lambda: json.dumps(["a" * 22 + "!"] * 10_000),
        "limit",
    ),
}


@pytest.mark.parametrize("name", VALUES)
def test_value(capped, name):
    schema, make, limit = VALUES[name]
    request = pb.ValidateRequest(schema=text(schema), value_json=make())
    daemon, measuring = capped()

    with measuring:
        verdict = daemon.schemas.Validate(request)

    assert not verdict.valid and limit in verdict.violations[0].message


def test_request_size(capped):
    request = pb.RunRequest(prompt="a" * 65 * MIB)
    daemon, measuring = capped()

    with measuring:
        run = Run.of_call(daemon.agents.Run, request)

    assert run.code.name == "RESOURCE_EXHAUSTED" and str(64 * MIB) in run.details


def endless(piece, start=b""):
    return Raw(itertools.chain([start] if start else [], itertools.repeat(piece)))


def numbered_calls():
    calls = ({"index": i, "id": f"c{i}", "function": {"name": "a"}} for i in itertools.count())
    return Raw(chat.chunk({"tool_calls": [each]}) for each in calls)


REPLIES = {
    "size": (lambda: endless(chat.chunk({"content": "a" * 65536})), "16 MiB"),
    "reasoning_size": (lambda: endless(chat.chunk({"reasoning": "a" * 65536})), "16 MiB"),
    "parts": (numbered_calls, "4096 parts"),
    "line_length": (lambda: endless(b"a" * 65536, b"data: "), "32 MiB"),
    "event_size": (lambda: endless(b"data: " + b"a" * 65536 + b"\n"), "32 MiB"),
    "whole_body_size": (lambda: endless(b"0," * 32768, b"["), "32 MiB"),
    "values_in_an_event": (lambda: Raw([b"data: [" + b"0," * 15 * MIB + b"0]\n\n"]), "4,000,000"),
    "white_space": (lambda: endless(chat.chunk({"content": " " * 512})), "16 KiB"),
    "depth": (lambda: reply("[" * MIB, delta=65536), "256 levels"),
}


@pytest.mark.parametrize("name", REPLIES)
def test_reply(capped, model, name):
    make, limit = REPLIES[name]
    model.script(make())
    daemon, measuring = capped(
        output_schema=obj(a="string"), output_mode="native", transport_retries={"max_attempts": 1}
    )

    with measuring:
        run = daemon.run()

    assert limit in run.error.message


@pytest.mark.parametrize("mib", [9, 120, 130])
def test_tool_result_size(capped, model, tools, mib):
    result = pb.CallToolResponse(result_json=json.dumps("a" * mib * MIB))
    tools.add("dump", lambda: result)
    model.script(reply(call("dump")), reply("Done."))
    daemon, measuring = capped()

    with measuring:
        assert daemon.run().response.text == "Done."

    assert str((8 if mib < 128 else 128) * MIB) in model.requests[1].results[0].text


def test_program_output_size(capped, model):
    model.script(reply(call("dump")), reply("Done."))
    daemon, measuring = capped(tools=[{"exec": "yes", "name": "dump", "description": "Dumps."}])

    with measuring:
        assert daemon.run().response.text == "Done."

    assert str(64 * MIB) in model.requests[1].results[0].text


def aliases(first):
    levels = [f"x-{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]" for i in range(1, 12)]
    return "\n".join([f"x-0: &a0 {first}", *levels])


CONFIGS = {
    "size": (lambda: "#" * 17 * MIB, str(16 * MIB)),
    "depth": (lambda: "x-a: " + "[" * MIB, "256 levels"),
    "aliases": (lambda: aliases("a"), "1000000 values"),
    "aliases_of_long_text": (lambda: aliases("a" * MIB), "64 MiB"),
    "values": (lambda: "x-a: [" + "0," * 7 * MIB + "0]", "1000000 values"),
}


@pytest.mark.parametrize("name", CONFIGS)
def test_config(tmp_path, name):
    make, limit = CONFIGS[name]
    (tmp_path / "tenon.yaml").write_text(make())
    command = ["prlimit", f"--data={CAP_MIB * MIB}", TENON, "check", "-c", tmp_path / "tenon.yaml"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)

    done = subprocess.run(
        command, env=clean_env(tmp_path), capture_output=True, text=True, timeout=PATIENCE
    )

    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    COSTS.append(f"{f'config[{name}]':67} {cpu:6.2f} s of CPU")
    assert done.returncode == 2 and limit in done.stderr
