"""Methods of an existing gRPC service as tools."""

import datetime
import json
import threading

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from google.protobuf import descriptor_pb2
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tests.e2e.tools import offered, use, value
from tests.e2e.tools.depot import PROTO, Depot, descriptor_set
from tests.support import PROTOCOLS, write_config

SHIP = {"method": "Ship", "bind": {"tenant_id": "tenant", "account.number": "account"}}
CONTEXT = {"tenant": "acme", "account": "18446744073709551615"}
SHIPMENT = {"label": "tea", "account": {"note": "urgent"}}
TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


@pytest.fixture
def depot(cleanup):
    return cleanup.enter_context(Depot())


def test_only_the_listed_methods_are_offered(agent, model, depot):
    ship = {"method": "Ship", "name": "ship_crate", "description": "Ships."}
    daemon = agent(tools=[depot.start().source("Find", ship)])

    tools = offered(daemon, model)

    assert {name: tool.description or "" for name, tool in tools.items()} == {
        "Find": "",
        "ship_crate": "Ships.",
    }
    assert use(daemon, model, "Burn").error
    assert not depot.calls


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_oneof_is_no_union_and_an_int64_keeps_every_bit(agent, model, depot):
    daemon = agent(tools=[depot.start().source("Find")])

    assert use(daemon, model, "Find", {"serial": "7", "label": "tea"}).error
    assert not depot.calls
    for serial in ("9223372036854775807", -9007199254740993):
        crate = value(use(daemon, model, "Find", {"serial": serial}))
        assert depot.calls[-1].request.serial == int(serial)
        assert crate == {"serial": str(serial), "label": "", "packed": "1970-01-02T00:00:00Z"}
    assert not {"oneOf", "anyOf", "allOf"} & set(model.requests[0].tools["Find"].schema)


def test_bound_fields_come_from_the_context_and_are_hidden_from_the_model(agent, model, depot):
    daemon = agent(tools=[depot.start().source(SHIP)])

    value(use(daemon, model, "Ship", SHIPMENT, context=CONTEXT))
    value(use(daemon, model, "Ship", {"label": "tea"}, context=CONTEXT))

    sent = [(c.request.tenant_id, c.request.account.number) for c in depot.calls]
    assert sent == [("acme", 2**64 - 1)] * 2
    assert depot.calls[0].request.account.note == "urgent"
    schema = json.dumps(model.requests[0].tools["Ship"].schema)
    assert "tenant" not in schema and '"number"' not in schema
    assert "acme" not in model.requests[-1].raw


def test_the_model_s_value_for_a_bound_field_never_reaches_the_service(agent, model, depot):
    daemon = agent(tools=[depot.start().source(SHIP)])
    for attempt in (
        {"tenantId": "rival"},
        {"tenant_id": "rival"},
        {"account": {"note": "", "number": "7"}},
        {"account.number": "7"},
    ):
        assert use(daemon, model, "Ship", SHIPMENT | attempt, context=CONTEXT).error
    assert not depot.calls


def test_binding_one_member_of_a_oneof_hides_the_others(agent, model, depot):
    daemon = agent(tools=[depot.start().source({"method": "Find", "bind": {"label": "crate"}})])

    assert use(daemon, model, "Find", {"serial": "7"}, context={"crate": "tea"}).error
    assert value(use(daemon, model, "Find", context={"crate": "tea"}))["label"] == "tea"


def test_a_missing_empty_or_unfit_context_value_never_makes_a_call(agent, model, depot):
    daemon = agent(tools=[depot.start().source(SHIP)])
    for context, message in [
        ({"account": "1"}, 'context has no "tenant"'),
        ({"account": "1", "tenant": ""}, 'context has no "tenant"'),
        ({"account": "-1", "tenant": "acme"}, "not a valid uint64"),
    ]:
        assert message in use(daemon, model, "Ship", SHIPMENT, context=context).error
    assert not depot.calls


def test_the_deadline_trace_and_chosen_metadata_are_passed_on(serve, model, depot):
    source = depot.start().source(
        "Find", forward_metadata=["X-User"], headers={"X-App": "tenon"}, token_env="DEPOT_TOKEN"
    )
    daemon = serve(model.config(tools=[source]), env={"DEPOT_TOKEN": "t0ken\n"})
    metadata = [("x-user", "ada"), ("traceparent", TRACE), ("cookie", "private")]

    value(use(daemon, model, "Find", metadata=metadata, timeout=30))

    (call,) = depot.calls
    assert 0 < call.seconds_left < 31
    assert call.metadata.pop("traceparent").startswith(TRACE[:35])
    assert call.metadata.pop("idempotency-key") and call.metadata.pop("user-agent")
    assert call.metadata == {"x-user": "ada", "x-app": "tenon", "authorization": "Bearer t0ken"}


@pytest.mark.parametrize(
    ("method", "code", "calls"),
    [
        ({"method": "Find"}, grpc.StatusCode.UNAVAILABLE, 2),
        ({"method": "Find"}, grpc.StatusCode.INTERNAL, 1),
        ({"method": "Find", "idempotent": False}, grpc.StatusCode.UNAVAILABLE, 1),
        ({"method": "Burn"}, grpc.StatusCode.UNAVAILABLE, 1),
        ({"method": "Burn", "idempotent": True}, grpc.StatusCode.UNAVAILABLE, 2),
    ],
)
def test_only_an_idempotent_method_is_retried(agent, model, depot, method, code, calls):
    depot.failures = [code]

    result = use(agent(tools=[depot.start().source(method)]), model, method["method"])

    assert len(depot.calls) == calls
    assert len({call.metadata["idempotency-key"] for call in depot.calls}) == 1
    assert ("The depot says no." in result.error) == (calls == 1)


def test_a_proto_file_gives_descriptions_and_needs_no_server_until_a_call(agent, model, depot):
    daemon = agent(tools=[depot.source("Find", types={"proto": str(PROTO)}, connect_timeout="60s")])

    find = offered(daemon, model)["Find"]
    threading.Timer(0.3, depot.start, [False]).start()

    assert find.description == "Finds one crate."
    assert "The number on the lid." in json.dumps(find.schema)
    assert value(use(daemon, model, "Find", {"label": "tea"}))["label"] == "tea"


def test_a_descriptor_set_serves_in_place_of_reflection(agent, model, depot, tmp_path):
    (tmp_path / "depot.pb").write_bytes(descriptor_set())
    depot.start(reflect=False)

    assert "does not serve reflection" in agent(tools=[depot.source("Find")]).run().details
    daemon = agent(tools=[depot.source("Find", types={"descriptor_set": "depot.pb"})])
    assert value(use(daemon, model, "Find", {"label": "tea"}))["label"] == "tea"


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("Fnid", 'no such method (did you mean "Find"?)'),
        ("Watch", "only a unary method"),
        ({"method": "Ship", "bind": {"tenantid": "t"}}, 'did you mean "tenant_id"'),
        ({"method": "Ship", "bind": {"account": "t"}}, "bind one of its fields"),
        ({"method": "Find", "bind": {"serial": "a", "label": "b"}}, "shares a oneof"),
    ],
)
def test_check_explains_a_method_that_cannot_be_a_tool(
    cli, model, depot, tmp_path, method, message
):
    config = model.config(tools=[depot.source(method, types={"proto": str(PROTO)})])
    done = cli("check", "-c", write_config(config, tmp_path))
    assert done.returncode == 2
    assert message in done.stdout + done.stderr


class OneFileAtATime(reflection_pb2_grpc.ServerReflectionServicer):
    """Sends no import unasked, and lacks one altogether."""

    def __init__(self, syntax="proto3"):
        self.types = descriptor_pb2.FileDescriptorSet.FromString(descriptor_set()).file[-1]
        self.types.syntax = syntax
        self.main = descriptor_pb2.FileDescriptorProto(
            name="main.proto",
            package="depot.v1",
            dependency=["options.proto", self.types.name],
            service=[self.types.service.pop()],
        )

    def ServerReflectionInfo(self, requests, context):
        for request in requests:
            answer = {"error_response": {"error_code": 5}}
            if request.file_by_filename != "options.proto":
                file = self.main if request.file_containing_symbol else self.types
                files = {"file_descriptor_proto": [file.SerializeToString()]}
                answer = {"file_descriptor_response": files}
            yield reflection_pb2.ServerReflectionResponse(**answer)


def test_imports_are_asked_for_by_name_and_an_unused_one_may_be_missing(agent, model, depot):
    daemon = agent(tools=[depot.start(reflect=OneFileAtATime()).source("Find")])
    assert value(use(daemon, model, "Find", {"label": "tea"}))["label"] == "tea"


def test_a_file_that_uses_editions_is_named(agent, depot):
    details = agent(tools=[depot.start(OneFileAtATime("editions")).source("Find")]).run().details
    assert "depot.proto" in details and "editions" in details


def test_the_wrong_kind_of_server_is_explained(agent, depot):
    depot.start()
    missing = {"grpc": depot.address, "methods": [{"method": "depot.v1.Shop/Find"}]}

    assert 'no service "depot.v1.Shop"' in agent(tools=[missing]).run().details
    assert "list them under `methods`" in agent(tools=[{"grpc": depot.address}]).run().details


def self_signed(folder, name):
    """Writes NAME.key and NAME.pem, and returns their contents."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    certificate = builder.sign(key, hashes.SHA256()).public_bytes(pem)
    (folder / f"{name}.key").write_bytes(private)
    (folder / f"{name}.pem").write_bytes(certificate)
    return private, certificate


def test_mutual_tls_verifies_both_ends(agent, model, depot, tmp_path):
    server, client = self_signed(tmp_path, "depot.test"), self_signed(tmp_path, "tenon.test")
    depot.start(credentials=grpc.ssl_server_credentials([server], client[1], True))
    trust = {"ca_file": "depot.test.pem", "server_name": "depot.test"}
    mutual = trust | {"cert_file": "tenon.test.pem", "key_file": "tenon.test.key"}

    for tls in (trust, mutual | {"ca_file": "tenon.test.pem"}, mutual | {"server_name": "x.test"}):
        daemon = agent(tools=[depot.source("Find", tls=tls, connect_timeout="0.3s")])
        assert daemon.run().code == grpc.StatusCode.UNAVAILABLE
    daemon = agent(tools=[depot.source("Find", tls=mutual)])
    assert value(use(daemon, model, "Find", {"label": "tea"}))["label"] == "tea"
