"""A protobuf message type as the schema of the answer."""

import pytest
from google.protobuf import descriptor_pb2, json_format, message_factory

from tests.support import answer, pb
from tests.support.protos import run_protoc

PROTO = """
syntax = "proto3";
package billing.v1;

message Verdict {
  // How the conclusion was reached.
  string working = 1;
  int64 cents = 2;
  Status status = 3;
  repeated Line lines = 4;
  optional string note = 5;
}
message Line { string sku = 1; }
enum Status { STATUS_UNSPECIFIED = 0; STATUS_PAID = 1; }
"""
VALUE = {
    "working": "Added up.",
    "cents": "9007199254740993",
    "status": "STATUS_PAID",
    "lines": [{"sku": "K7"}],
}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "verdict.proto").write_text(PROTO)
    output = tmp_path / "verdict.binpb"
    run_protoc(f"-I{tmp_path}", "--include_source_info", f"-o{output}", "verdict.proto")
    return pb.SchemaSource(
        protobuf={"message": "billing.v1.Verdict", "descriptor_set": output.read_bytes()}
    )


@pytest.mark.parametrize("protocol", ["openai/chat", "anthropic", "gemini"])
def test_the_response_carries_the_message_beside_its_json(model, agent, source):
    files = descriptor_pb2.FileDescriptorSet.FromString(source.protobuf.descriptor_set).file
    verdict_type = message_factory.GetMessages(files)["billing.v1.Verdict"]
    model.script(answer(VALUE | ({"note": None} if model.kind == "openai/chat" else {})))

    response = agent().run(output_schema=source).response

    verdict = verdict_type()
    assert response.output.Unpack(verdict)
    assert verdict.cents == 9007199254740993 and not verdict.HasField("note")
    assert verdict == json_format.Parse(response.output_json, verdict_type())
    assert json_format.MessageToDict(verdict) == VALUE
    properties = model.requests[0].schema["properties"]
    assert list(properties) == ["working", "cents", "status", "lines", "note"]
    assert "How the conclusion was reached." in properties["working"]["description"]


def test_a_value_that_the_message_cannot_hold_is_invalid(model, agent, source):
    daemon = agent()
    for value in [{}, VALUE | {"cents": "9223372036854775808"}, VALUE | {"status": "LOST"}]:
        model.script(answer(value))
        daemon.run(output_schema=source).failed("STRUCTURED_OUTPUT")


def test_an_unknown_message_name_is_a_bad_request(model, agent, source):
    source.protobuf.message = "billing.v1.Verdikt"

    error = agent().run(output_schema=source).failed("INVALID_REQUEST", "INVALID_ARGUMENT")

    assert "billing.v1.Verdikt" in error.message
    assert not model.requests
