"""Requests that are small on the wire and huge once parsed, or that cannot be parsed."""

import grpc
import pytest
from google.protobuf import descriptor_pool

from tests.stress.usage import MIB, cap_memory
from tests.support import PATIENCE, Run, call, pb, reply
from tests.support.converse import caller_tool

SERVICES = ["Agent", "Collection", "Completion", "Conversation", "Schema"]
LIMIT = "limit of 64 MiB"
SIZE = 60 * MIB


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(message, name, payload=b""):
    number = message.DESCRIPTOR.fields_by_name[name].number
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def many(unit, size=SIZE):
    return unit * (size // len(unit))


def every_method():
    pool = descriptor_pool.Default()
    services = [pool.FindServiceByName(f"tenon.v1.{name}Service") for name in SERVICES]
    paths = [f"/{s.full_name}/{method.name}" for s in services for method in s.methods]
    return [*paths, "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"]


def refusal(daemon, method, *messages):
    """Sends bytes as they are. On the wire, every kind of method is a stream each way."""
    with pytest.raises(grpc.RpcError) as failure:
        list(daemon.channel.stream_stream(method)(iter(messages), timeout=PATIENCE))
    return failure.value.code().name, failure.value.details()


@pytest.fixture
def daemon(model, serve):
    daemon = serve(model.config() | {"workers": 2})
    cap_memory(daemon, 512_000_000 // MIB)
    return daemon


REQUESTS = {
    "messages": lambda: many(field(pb.RunRequest, "messages")),
    "parts": lambda: field(pb.RunRequest, "messages", many(field(pb.Message, "parts"))),
    "tool sources": lambda: field(pb.RunRequest, "agent", many(field(pb.Agent, "tools"))),
    "unknown numbers": lambda: many(b"\xf8\x07\x00"),
    "unknown fields in a group": lambda: b"\xfb\x07" + many(b"\x0a\x00") + b"\xfc\x07",
}


@pytest.mark.parametrize("name", REQUESTS)
def test_millions_of_empty_fields_are_refused_within_512_mb(daemon, model, name):
    code, details = refusal(daemon, "/tenon.v1.AgentService/Run", REQUESTS[name]())

    assert code == "RESOURCE_EXHAUSTED" and LIMIT in details
    model.script(reply("Still here."))
    assert daemon.run().response.text == "Still here."


def test_every_method_has_the_limit_and_names_a_malformed_request(daemon):
    heavy = many(b"\xfa\x07\x00", 4 * MIB)

    for method in every_method():
        code, details = refusal(daemon, method, heavy)
        assert code == "RESOURCE_EXHAUSTED" and LIMIT in details, method
        code, details = refusal(daemon, method, b"\xff")
        assert code == "INVALID_ARGUMENT" and "not a serialized" in details, method


def test_a_later_message_past_the_limit_ends_a_conversation(daemon, model):
    model.script(reply(call("stock")))
    start = pb.ConverseStart(run={"prompt": "Go."}, tools=[caller_tool("stock")])

    def messages():
        yield pb.ConverseRequest(start=start).SerializeToString()
        model.requests.wait_until(lambda: model.requests)
        yield field(pb.ConverseRequest, "tool_result", many(field(pb.ToolResult, "media")))

    converse = daemon.channel.stream_stream("/tenon.v1.AgentService/Converse")
    with pytest.raises(grpc.RpcError) as failure:
        list(converse(messages(), timeout=PATIENCE))

    assert failure.value.code().name == "RESOURCE_EXHAUSTED" and LIMIT in failure.value.details()


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_a_compressed_request_is_refused_and_not_inflated(daemon, compression):
    request = pb.RunRequest(prompt="a" * MIB)

    with pytest.raises(grpc.RpcError) as failure:
        daemon.agents.Run(request, compression=compression, timeout=PATIENCE)

    assert failure.value.code().name == "UNIMPLEMENTED" and "disabled" in failure.value.details()


def test_a_descriptor_set_has_the_limit_too(daemon):
    files = many(b"\x0a\x00", 7 * MIB)

    run = daemon.run(output_schema={"protobuf": {"descriptor_set": files, "message": "M"}})

    assert LIMIT in run.failed("INVALID_REQUEST", "INVALID_ARGUMENT").message


@pytest.mark.parametrize("entries", ["tools", "fallbacks", "guardrails", "retrieval"])
def test_an_agent_s_lists_have_a_limit_of_their_own(daemon, entries):
    run = daemon.run(agent={"provider": "mock", "model": "m", entries: [{}] * 1001})

    assert "limit of 1000 entries" in run.failed("INVALID_REQUEST", "INVALID_ARGUMENT").message


def test_a_history_of_100_000_messages_is_within_the_limit(daemon):
    said = [{"role": role, "parts": [{"text": "Hi."}]} for role in ("ROLE_USER", "ROLE_ASSISTANT")]
    request = pb.RunRequest(agent_id="nobody", prompt="Go.", messages=said * 50_000)

    Run.of_call(daemon.agents.Run, request, timeout=PATIENCE).failed("NOT_FOUND", "NOT_FOUND")
