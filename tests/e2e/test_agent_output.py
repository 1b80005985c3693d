"""An agent's structured answer: reading it, holding it back, and repairing it."""

import json

import pytest

from tests.support import Gate, Reasoning, Refusal, Usage, answer, array, call, obj, pb, reply

SUPPORT = obj(answer="string", actionsTaken=array("string"), needsHuman="boolean")
GOOD = {"answer": "Refunded.", "actionsTaken": ["refund"], "needsHuman": False}
GOOD_TEXT = '{"answer":"Refunded.","actionsTaken":["refund"],"needsHuman":false}'
BAD = {"answer": "REJECTED-TEXT", "actionsTaken": ["refund", 7], "needsHuman": "REJECTED-TEXT"}


def test_the_schema_is_in_every_request_and_the_response_holds_the_value(
    model, tools, native_agent
):
    tools.add("account", lambda: {"plan": "team"})
    tools.add("refund", lambda invoice: "refunded", obj(invoice="string"))
    model.script(reply(call("account")), reply(call("refund", {"invoice": "i7"})), answer(GOOD))
    daemon = native_agent(instructions="Use tools.", output_schema=SUPPORT, max_turns=4)

    run = daemon.run("Resolve the billing question.", agent_id="main")

    assert run.response.output_json == GOOD_TEXT
    assert (run.response.turns, run.response.attempts, run.response.usage.requests) == (3, 1, 3)
    assert (run.response.provider, run.response.model) == ("mock", model.model)
    assert run.outcome.run_id
    for request in model.requests:
        assert (request.schema, request.system) == (SUPPORT, "Use tools.")
        assert request.turns[0].text == "Resolve the billing question."
        assert list(request.tools) == ["account", "refund"]
    assert [result.text for result in model.requests[2].results] == ['{"plan":"team"}', "refunded"]


def test_without_retries_the_first_invalid_answer_fails_the_run(model, agent):
    model.always(answer(BAD))

    run = agent(output_schema=SUPPORT).stream()

    failure = run.failed("STRUCTURED_OUTPUT").structured_output
    assert (failure.phase, failure.attempt, failure.max_attempts) == (pb.OUTPUT_PHASE_SCHEMA, 1, 1)
    assert [v.pointer for v in failure.violations] == ["/actionsTaken/1", "/needsHuman"]
    assert len(model.requests) == 1
    assert run.events[-1].error == run.error


@pytest.mark.parametrize(("retries", "attempts"), [({}, 3), ({"max_attempts": 2}, 2)])
def test_a_spent_budget_is_reported_with_its_usage(model, agent, retries, attempts):
    model.always(answer(BAD, usage=Usage(input=100, output=7)))

    run = agent(output_schema=SUPPORT, retries=retries).stream()

    error = run.failed("STRUCTURED_OUTPUT")
    assert error.structured_output.attempt == error.structured_output.max_attempts == attempts
    assert (error.usage.input_tokens, error.usage.output_tokens) == (100 * attempts, 7 * attempts)
    assert len(model.requests) == error.usage.requests == attempts
    assert [repair.attempt for repair in run.of("repair")] == list(range(1, attempts))


@pytest.mark.parametrize(
    "rejected",
    [
        answer(BAD, Reasoning("I will say REJECTED-TEXT.")),
        answer(GOOD | {"REJECTED-TEXT": 1}),
        answer('{"REJECTED-TEXT":1,"REJECTED-TEXT":2}'),
        reply("Sure! REJECTED-TEXT"),
        reply('{"answer": REJECTED-TEXT}'),
        reply('{"answer":"REJECTED-TEXT', stop="length"),
    ],
    ids=["values", "key", "duplicate key", "prose", "syntax", "truncated"],
)
def test_rejected_text_reaches_no_event_error_or_log(model, agent, rejected):
    model.always(rejected)
    daemon = agent(output_schema=SUPPORT, retries={"max_attempts": 2})

    run = daemon.stream(include_messages=True)
    daemon.stop()

    run.failed("STRUCTURED_OUTPUT")
    assert not run.mentions("REJECTED")
    assert "REJECTED" not in daemon.log


def test_a_repair_is_the_first_request_with_the_last_failure_and_its_violations(model, agent):
    model.script(answer(GOOD | {"answer": ["FIRST"]}), answer(BAD), answer(GOOD))

    run = agent(output_schema=SUPPORT, retries={}).stream("Help.", include_messages=True)

    assert (run.output, run.response.attempts, run.response.turns) == (GOOD, 3, 1)
    first, _, third = model.requests
    assert third.body | {"messages": third.body["messages"][:1]} == first.body
    assert [turn.role for turn in third.turns] == ["user", "assistant", "user"]
    assert json.loads(third.turns[1].text) == BAD
    assert "/actionsTaken/1" in third.last_text and "/needsHuman" in third.last_text
    assert "FIRST" not in third.raw
    answers = [m for m in run.response.messages if m.role == pb.ROLE_ASSISTANT]
    assert [json.loads(message.parts[0].text) for message in answers] == [GOOD]
    assert not run.mentions("FIRST") and not run.mentions("REJECTED")
    assert run.events[-1].attempt == 3


@pytest.mark.parametrize("padding", ["", "x", "xx"])
def test_the_preview_is_the_head_and_tail_cut_between_characters(model, agent, padding):
    long = f'{{"answer":"HEAD{padding}{"倉" * 9000}{padding}TAIL","actionsTaken":[]}}'
    model.script(reply(long, delta=500), answer(GOOD))

    assert agent(output_schema=SUPPORT, retries={}).run().output == GOOD

    preview = model.requests[1].turns[1].text
    assert 4096 < len(preview.encode()) <= 8192
    assert preview.startswith('{"answer":"HEAD') and preview.endswith('TAIL","actionsTaken":[]}')
    assert "\ufffd" not in preview


@pytest.mark.parametrize(
    "cut",
    [
        reply('{"answer":"CUT-OFF","actionsTaken":["a","b', stop="length"),
        reply(GOOD_TEXT.replace("Refunded", "CUT-OFF"), stop="length"),
        reply(Reasoning("CUT-OFF thinking"), stop="length"),
    ],
    ids=["open brackets", "looks whole", "only reasoning"],
)
def test_truncation_asks_for_a_shorter_answer_without_the_failed_one(model, agent, cut):
    model.script(cut, answer(GOOD))

    run = agent(output_schema=SUPPORT, retries={}).stream()

    assert run.output == GOOD
    assert [repair.phase for repair in run.of("repair")] == [pb.OUTPUT_PHASE_TRUNCATED]
    assert "shorter" in model.requests[1].last_text
    assert "CUT-OFF" not in model.requests[1].raw


def test_free_text_cut_by_the_token_limit_is_not_a_response(model, agent):
    model.script(reply("It was the best of", stop="length"))

    agent().stream().failed("TRUNCATED")


def test_one_fence_or_a_leading_think_block_is_stripped(model, agent):
    daemon = agent(output_schema=SUPPORT)
    for text in [
        f"```json\n{GOOD_TEXT}\n```",
        f"```JSON\r\n{GOOD_TEXT}\r\n```\r\n",
        f"\n```\n{GOOD_TEXT}\n```",
        f"```json {GOOD_TEXT} ```",
        f"```{GOOD_TEXT}```",
        f"<think>Maybe {{}} or not.</think>\n{GOOD_TEXT}",
        f" \n{json.dumps(GOOD, indent=2)}\n",
    ]:
        model.script(reply(text, delta=3))
        run = daemon.stream()
        assert run.response.output_json == run.text == GOOD_TEXT, text


def test_fences_and_think_tags_inside_a_string_are_untouched(model, agent):
    value = GOOD | {"answer": "<think>a</think> ```json\n{}\n```"}
    model.script(answer(value), reply(f"```json\n{json.dumps(value)}\n```"))
    daemon = agent(output_schema=SUPPORT, retries={})

    assert [daemon.run().output, daemon.run().output] == [value, value]


def test_anything_else_around_the_answer_is_a_parse_failure(model, agent):
    daemon = agent(output_schema=SUPPORT)
    for text in [
        GOOD_TEXT + GOOD_TEXT,
        f"Here it is: {GOOD_TEXT}",
        f"```json\n{GOOD_TEXT}\n```\nAnything else?",
        f"```json\n{GOOD_TEXT}\n```\n```json\n{GOOD_TEXT}\n```",
        GOOD_TEXT[:-1],
        GOOD_TEXT[:-1] + ",}",
        GOOD_TEXT[:-1] + ',"needsHuman":true}',
        GOOD_TEXT + "\0junk",
        "[" * 100_000,
        "",
    ]:
        model.script(reply(text, delta=4096))
        failure = daemon.run().failed("STRUCTURED_OUTPUT").structured_output
        assert failure.phase == pb.OUTPUT_PHASE_PARSE, text[:200]


@pytest.mark.parametrize(
    ("withheld", "reason", "text"),
    [
        (reply(Refusal("Declined.")), None, "Declined."),
        (reply(GOOD_TEXT, stop="filter"), "content_filter", ""),
        (reply(GOOD_TEXT, stop="moon_phase"), "moon_phase", ""),
    ],
    ids=["refusal", "filter", "unknown reason"],
)
def test_a_refusal_is_a_typed_error_after_one_request(model, agent, withheld, reason, text):
    model.always(withheld)

    run = agent(output_schema=SUPPORT, retries={}).stream()

    refusal = run.failed("REFUSAL").refusal
    assert (refusal.reason, refusal.text) == (reason or refusal.reason, text)
    assert len(model.requests) == 1
    assert not run.mentions("Refunded")


def test_the_answer_is_held_until_valid_while_other_events_are_live(model, tools, native_agent):
    tools.add("account")
    gate = Gate(0.5)
    model.script(reply("Let me look.", call("account")), answer(BAD), answer(GOOD, gate=gate))

    def open_on_repair(event):
        if event.HasField("repair"):
            gate.open()

    run = native_agent(output_schema=SUPPORT, retries={}).stream(on_event=open_on_repair)

    kinds = [kind for kind in run.kinds if kind != "turn_started"]
    assert kinds == ["text_delta", "tool_call", "tool_result", "repair", "text_delta", "response"]
    deltas = [(d.text, d.commentary, d.provisional) for d in run.of("text_delta")]
    assert deltas == [("Let me look.", True, False), (GOOD_TEXT, False, False)]
    assert [e.turn for e in run.events if e.HasField("turn_started")] == [1, 2]
    assert len({event.run_id for event in run.events}) == 1


def test_without_a_schema_deltas_are_live(model, agent):
    gate = Gate(0.5)
    text = "The quick brown fox jumps over the lazy dog. " * 3
    model.script(reply(text, gate=gate))

    run = agent().stream(on_event=lambda event: event.HasField("text_delta") and gate.open())

    assert run.text == run.response.text == text
    assert len(run.of("text_delta")) > 1
    assert not run.response.output_json


def test_usage_is_marked_incomplete_where_the_provider_sent_none(model, agent):
    model.script(answer(BAD, usage=None), answer(GOOD), answer(GOOD))
    daemon = agent(output_schema=SUPPORT, retries={})

    partial, whole = daemon.run().response.usage, daemon.run().response.usage

    assert (partial.incomplete, partial.input_tokens, partial.requests) == (True, 10, 2)
    assert not whole.incomplete


def test_returned_messages_continue_the_conversation(model, tools, native_agent):
    tools.add("account")
    model.script(reply(call("account")), answer(GOOD), answer(GOOD))
    daemon = native_agent(output_schema=SUPPORT)

    messages = daemon.run("First.", include_messages=True).response.messages
    daemon.run("Second.", messages=messages)

    turns = model.requests[2].turns
    assert [turn.text for turn in turns] == ["First.", "", "", GOOD_TEXT, "Second."]
    assert len(tools.calls) == 1
