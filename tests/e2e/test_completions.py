"""CompletionService: one direct request, parsed when it has a schema."""

import json

import pytest

from tests.support import PATIENCE, Gate, Run, answer, call, obj, pb, reply

SOURCE = {"json": json.dumps(obj(["note"], city="string", note="string"))}
WIRE = '{"city":"Llanfairpwllgwyngyll","note":null}'


@pytest.fixture
def service(model, serve):
    return serve({"providers": {"mock": model.provider()}}).completions


def request(**fields):
    return pb.CompletionRequest(**{"provider": "mock", "model": "m", "prompt": "Where?"} | fields)


def test_a_completion_is_text_or_a_validated_value(model, service):
    model.script(reply("In Wales."), reply(f"```json\n{WIRE}\n```"))

    text = Run.of_call(service.Complete, request(instructions="Be brief."))
    parsed = Run.of_call(service.Complete, request(output_schema=SOURCE))

    assert text.response.text == "In Wales."
    assert model.requests[0].system == "Be brief."
    assert parsed.output == {"city": "Llanfairpwllgwyngyll"}


def test_json_deltas_are_live_and_provisional(model, service):
    gate = Gate(0.5)
    model.script(reply(WIRE, delta=2, gate=gate))
    stream = service.StreamCompletion(request(output_schema=SOURCE), timeout=PATIENCE)

    run = Run.of_stream(stream, lambda event: event.HasField("text_delta") and gate.open())

    assert run.text == WIRE
    assert all(delta.provisional for delta in run.of("text_delta"))
    assert run.output == {"city": "Llanfairpwllgwyngyll"}


def test_provisional_deltas_are_withdrawn_before_a_repair(model, service):
    model.script(answer({"city": 7}), reply(WIRE))

    run = Run.of_stream(service.StreamCompletion(request(output_schema=SOURCE, retries={})))

    assert run.response.attempts == 2
    assert Run(run.events[run.kinds.index("attempt_discarded") :]).text == WIRE


def test_a_completion_fails_as_a_run_does(model, service):
    model.script(answer({"city": 7}), reply(call("unoffered")))

    Run.of_call(service.Complete, request(output_schema=SOURCE)).failed("STRUCTURED_OUTPUT")
    Run.of_call(service.Complete, request()).failed("MAX_TURNS")
    Run.of_call(service.Complete, request(model="")).failed("INVALID_REQUEST", "INVALID_ARGUMENT")
    assert len(model.requests) == 2
