"""AgentService.Converse: the caller serves tools, steers and cancels on its own stream."""

import json

from tests.support import PATIENCE, Gate, answer, call, obj, reply
from tests.support.converse import Conversation, caller_tool
from tests.support.state import APPROVE, pause_of

STOCK = caller_tool("stock", obj(sku="string"))


def test_the_three_calls_agree_on_one_script(model, tools, agent):
    tools.add("stock", lambda sku: {"left": 3}, obj(sku="string"))
    daemon = agent(output_schema=obj(left="integer"), retries={})
    script = (
        reply("Looking.", call("stock", {"sku": "K7"})),
        answer({"left": "3"}),
        answer({"left": 3}),
    )
    model.script(*script * 3)

    unary = daemon.run("How many?")
    streamed = daemon.stream("How many?")
    conversed = Conversation(daemon, prompt="How many?").finish()

    assert unary.output == {"left": 3}
    assert unary.response == streamed.response == conversed.response
    assert streamed.kinds == conversed.kinds


def test_results_may_come_in_any_order_and_reach_the_model_in_call_order(model, agent):
    model.script(reply(call("stock", {"sku": "A"}), call("stock", {"sku": "B"})), reply("Done."))
    talk, asked = Conversation(agent(), [STOCK], prompt="Both?"), []

    def on_event(event):
        if event.HasField("tool_request"):
            asked.append(event.tool_request)
            for request in reversed(asked) if len(asked) == 2 else ():
                talk.answer(request.call.id, json.loads(request.call.arguments_json)["sku"] * 2)

    assert talk.finish(on_event).response.text == "Done."
    assert [result.text for result in model.requests[1].results] == ["AA", "BB"]
    assert len({request.idempotency_key for request in asked}) == 2


def test_a_request_has_the_context_that_the_run_began_with(model, agent):
    model.script(reply(call("refund")), reply("Done."))
    daemon, refund = agent(), caller_tool("refund", approval="APPROVAL_REQUIRED")
    pause = pause_of(Conversation(daemon, [refund], prompt="Go.", context={"user": "ada"}).finish())

    resume = {"interaction_id": pause.id, "decisions": [APPROVE]}
    run = Conversation(daemon, [refund], resume=resume).serve(None, refund=lambda: "ok")

    assert [dict(request.context) for request in run.of("tool_request")] == [{"user": "ada"}]


def test_invalid_arguments_never_reach_the_caller(model, agent):
    model.script(reply(call("stock", {"sku": 7})), reply("Sorry."))

    run = Conversation(agent(), [STOCK], prompt="Go.").finish()

    assert run.of("tool_request") == []
    assert "/sku" in model.requests[1].results[0].text


def test_unknown_repeated_and_late_results_are_reported_and_ignored(model, agent):
    slow = caller_tool("slow", timeout={"nanos": 200_000_000})
    gate = Gate()
    model.script(reply(call("stock", {"sku": "A"}), call("slow")), reply("Done.", gate=gate))
    talk, ids, ignored = Conversation(agent(), [STOCK, slow], prompt="Go."), {}, []

    def on_event(event):
        if event.HasField("tool_request"):
            ids[event.tool_request.call.name] = event.tool_request.call.id
            if event.tool_request.call.name == "stock":
                talk.answer("call_nobody", 0)
                talk.answer(ids["stock"], "first")
                talk.answer(ids["stock"], "second")
        elif event.tool_result.name == "slow":
            talk.answer(ids["slow"], "late")
        elif event.HasField("input_ignored"):
            ignored.append(event.input_ignored.call_id)
            if len(ignored) == 3:
                gate.open()

    assert talk.finish(on_event).response.text == "Done."
    assert ignored == ["call_nobody", ids["stock"], ids["slow"]]
    first, late = model.requests[1].results
    assert first.text == "first" and "timed out" in late.text


def test_after_a_half_close_open_and_later_calls_get_errors(model, agent):
    model.script(
        reply(call("stock", {"sku": "A"})), reply(call("stock", {"sku": "B"})), reply("No.")
    )
    talk = Conversation(agent(), [STOCK], prompt="Go.")

    run = talk.finish(lambda event: event.HasField("tool_request") and talk.half_close())

    assert run.response.text == "No."
    assert len(run.of("tool_request")) == 1
    assert all("closed its stream" in result.text for result in model.requests[2].results)


def test_steering_reaches_the_model_after_the_tool_results(model, agent):
    model.script(reply(call("stock", {"sku": "A"})), reply("Fertig."))
    talk = Conversation(agent(), [STOCK], prompt="Go.")

    def on_event(event):
        if event.HasField("tool_request"):
            talk.send(steer="Answer in German.")
            talk.answer(event.tool_request.call.id, 3)

    assert talk.finish(on_event).response.text == "Fertig."
    assert model.requests[1].last_text == "3\nAnswer in German."


def steer_during_the_first_reply(model, daemon):
    gate = Gate()
    model.script(reply("First.", gate=gate), reply("Second."))
    talk = Conversation(daemon, prompt="Go.")

    def on_event(event):
        if event.HasField("turn_started") and event.turn == 1:
            talk.send(steer="Again.")
            talk.send()  # Its `input_ignored` shows that the steering has arrived.
        elif event.HasField("input_ignored"):
            gate.open()

    return talk.finish(on_event)


def test_steering_during_the_answer_gives_the_model_another_turn(model, agent):
    run = steer_during_the_first_reply(model, agent())

    assert run.response.text == "Second."
    assert [turn.text for turn in model.requests[1].turns] == ["Go.", "First.", "Again."]


def test_steering_with_no_turn_left_is_reported(model, agent):
    run = steer_during_the_first_reply(model, agent(max_turns=1))

    assert run.response.text == "First."
    assert "no turn was left" in run.of("input_ignored")[-1].reason


def test_cancel_stops_the_request_and_gives_a_typed_error(model, agent):
    model.script(reply("Half of it", ending="stall"))
    talk = Conversation(agent(), prompt="Go.")

    run = talk.finish(lambda event: event.HasField("text_delta") and talk.send(cancel=True))

    run.failed("CANCELLED", "CANCELLED")
    assert model.requests[0].hung_up.wait(PATIENCE)


def test_a_stream_that_does_not_begin_with_start_is_refused(agent):
    daemon = agent()
    wrong, empty = Conversation(daemon, start=False), Conversation(daemon, start=False)
    wrong.send(steer="Hello.")
    empty.half_close()

    for talk in wrong, empty:
        assert "`start`" in talk.finish().failed("INVALID_REQUEST", "INVALID_ARGUMENT").message


def test_a_bad_or_repeated_declaration_is_refused_before_any_request(model, agent):
    daemon = agent()
    for tools in [caller_tool("stock", {"type": "thing"})], [STOCK, STOCK]:
        run = Conversation(daemon, tools, prompt="Go.").finish()
        assert "stock" in run.failed("INVALID_REQUEST", "INVALID_ARGUMENT").message
    assert len(model.requests) == 0


def test_a_callers_tool_may_share_its_name_with_one_of_the_agents(model, tools, agent):
    tools.add("stock", lambda sku: "server", obj(sku="string"))
    model.script(lambda r: reply(*[call(name, {"sku": "A"}) for name in r.tools]), reply("Done."))

    Conversation(agent(), [STOCK], prompt="Go.").serve(stock=lambda sku: "caller")

    assert [result.text for result in model.requests[1].results] == ["server", "caller"]
