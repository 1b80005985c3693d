"""Validating an answer while it streams: stopping a doomed one, and sending finished parts.

The provider holds each reply at a gate, so what Tenon does there it does without the rest.
"""

import copy
import json

import pytest

from tests.support import PATIENCE, PROTOCOLS, ROOT, Gate, answer, array, call, obj, reply

WORKLOADS = json.loads((ROOT / "tests/bench/workloads.json").read_text())
SCHEMA, INVOICE = WORKLOADS["schemas"]["invoice"], WORKLOADS["outputs"]["invoice"]
DOOMED = copy.deepcopy(INVOICE)
DOOMED["lineItems"][4]["category"] = "REJECTED"


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_doomed_answer_is_abandoned_early(model, agent):
    model.script(answer(DOOMED, delta=32, gate=Gate(0.032)), answer(INVOICE, delta=4096))

    run = agent(output_schema=SCHEMA, retries={}).stream()

    assert run.output == INVOICE
    doomed, repair = model.requests
    assert doomed.hung_up.wait(PATIENCE)
    print(f"read {doomed.share_sent:.2%} of the doomed answer")
    assert doomed.share_sent < 0.05
    assert "/lineItems/4/category" in repair.last_text
    assert not run.mentions("REJECTED")


def test_a_doomed_call_of_the_output_tool_is_abandoned_early(model, native_agent):
    model.script(answer(DOOMED, delta=32, gate=Gate(0.032)), answer(INVOICE, delta=4096))

    assert (
        native_agent(output_schema=SCHEMA, output_mode="tool", retries={}).run().output == INVOICE
    )


@pytest.mark.parametrize(
    "fields",
    [{}, {"retries": {}, "finish_doomed_answers": True}],
    ids=["last attempt", "opted out"],
)
def test_a_doomed_answer_can_be_read_to_its_end(model, agent, fields):
    twice = copy.deepcopy(DOOMED)
    twice["lineItems"][399]["quantity"] = 0
    model.always(answer(twice, delta=512))

    error = agent(output_schema=SCHEMA, **fields).run().failed("STRUCTURED_OUTPUT")

    assert error.structured_output.violations[-1].pointer == "/lineItems/399/quantity"
    assert not error.usage.incomplete


def test_long_text_before_a_tool_call_is_not_stopped(model, tools, native_agent):
    tools.add("look")
    model.script(reply("Let me think. " * 500, call("look"), delta=64), answer({"ok": True}))

    run = native_agent(output_schema=obj(ok="boolean"), retries={}).run()

    assert (run.response.attempts, len(tools.calls)) == (1, 1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_first_item_arrives_long_before_the_answer(model, agent):
    gate, shares = Gate(0.007), []
    model.script(answer(INVOICE, delta=32, gate=gate))

    def open_at_the_first_item(event):
        if event.part.pointer == "/lineItems/0":
            shares.append(model.requests[0].share_sent)
            gate.open()

    run = agent(output_schema=SCHEMA).stream(stream_parts=True, on_event=open_at_the_first_item)

    print(f"the first item came after {shares[0]:.2%} of the answer")
    assert shares[0] < 0.02
    parts = {part.pointer: json.loads(part.value_json) for part in run.of("part")}
    assert [parts[f"/lineItems/{i}"] for i in range(400)] == INVOICE["lineItems"]
    assert run.output == INVOICE


def test_parts_are_restored_and_withdrawn_when_their_answer_fails(model, agent):
    schema = obj(rows=array(obj(["note"], n="integer", note="string")))
    model.script(
        answer({"rows": [{"n": 1, "note": None}, {"n": "REJECTED", "note": None}]}),
        answer({"rows": [{"n": 2, "note": None}]}),
    )

    run = agent(output_schema=schema, retries={}).stream(stream_parts=True)

    seen = [
        event.part.value_json or "discarded"
        for event in run.events
        if event.part.pointer == "/rows/0" or event.HasField("attempt_discarded")
    ]
    assert seen == ['{"n":1}', "discarded", '{"n":2}']
    assert not run.mentions("REJECTED")


def test_no_part_is_sent_unless_asked_for(model, agent):
    model.script(answer(INVOICE, delta=4096))

    assert agent(output_schema=SCHEMA).stream().kinds == ["turn_started", "text_delta", "response"]
