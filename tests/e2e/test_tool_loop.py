"""Turns with tool calls: what runs, what the model is told, and where the loop ends."""

import base64
import threading

import pytest

from tests.support import (
    PATIENCE,
    PROTOCOLS,
    Reasoning,
    ToolError,
    Usage,
    answer,
    call,
    obj,
    pb,
    reply,
)

DONE = obj(done="boolean")
SKU = obj(sku="string")


@pytest.mark.parametrize("protocol", ["openai/chat", "openai", "anthropic"])
def test_of_four_calls_the_valid_one_runs_and_the_rest_hear_why_not(model, tools, agent):
    tools.add("stock", lambda sku: 3, SKU)
    calls = [
        call("no such.tool", {"sku": "K7"}),
        call("stock", '{"sku":'),
        call("stock", {"sku": 7}),
        call("stock", {"sku": "K7"}),
    ]
    model.script(reply(*calls), reply("Three."))

    run = agent().stream()

    assert run.response.text == "Three."
    assert tools.arguments("stock") == [{"sku": "K7"}]
    unknown, broken, mistyped, valid = (result.text for result in model.requests[1].results)
    assert "no such.tool" in unknown
    assert "JSON" in broken
    assert "/sku" in mistyped and "string" in mistyped
    assert valid == "3"
    assert {c.id for c in run.of("tool_call")} == {r.call_id for r in run.of("tool_result")}
    assert sum(bool(result.error) for result in run.of("tool_result")) == 3


def test_a_tools_error_or_time_out_goes_back_to_the_model(model, tools, agent):
    def refuse():
        raise ToolError("The depot is closed.")

    tools.add("refuse", refuse)
    tools.add("hang", tools.hang, timeout={"nanos": 200_000_000})
    model.script(reply(call("refuse"), call("hang")), reply("Sorry."))

    run = agent().stream()

    assert run.response.text == "Sorry."
    refused, timed_out = (result.text for result in model.requests[1].results)
    assert "The depot is closed." in refused
    assert "time" in timed_out


def test_tools_see_the_context_and_the_model_does_not(model, tools, agent):
    tools.add("account")
    model.script(reply(call("account"), call("account")), reply("Done."))

    agent().run(context={"tenant": "TENANT-17"})

    assert [dict(request.context) for request in tools.calls] == [{"tenant": "TENANT-17"}] * 2
    assert len({request.idempotency_key for request in tools.calls} - {""}) == 2
    assert not any("TENANT-17" in request.raw for request in model.requests)


def test_a_tool_schema_from_a_server_may_have_unknown_keys(model, tools, native_agent):
    tools.add("stock", schema=obj(sku={"type": "string", "widget": "barcode"}))
    model.script(reply(call("stock", {"sku": "K7"})), reply("Done."))

    assert native_agent().run().response.text == "Done."
    assert tools.arguments("stock") == [{"sku": "K7"}]


def test_calls_run_together_up_to_the_limit_and_are_answered_in_order(model, tools, agent):
    together = threading.Barrier(3, timeout=PATIENCE)

    def meet(n):
        together.wait()
        return n

    tools.add("meet", meet, obj(n="integer"))
    model.script(reply(*(call("meet", {"n": n}) for n in range(9))), reply("Done."))

    run = agent(max_parallel_tools=3).stream()

    assert [result.text for result in model.requests[1].results] == list("012345678")
    running = 0
    for kind in run.kinds:
        running += (kind == "tool_call") - (kind == "tool_result")
        assert running <= 3


def test_a_repair_may_call_a_tool_and_finished_tools_never_run_again(model, tools, native_agent):
    tools.add("before")
    tools.add("during")
    model.script(
        reply(call("before")),
        answer({"done": "BAD"}),
        reply(call("during")),
        answer({"done": True}),
    )

    run = native_agent(output_schema=DONE, retries={}).run(include_messages=True)

    assert (run.output, run.response.attempts) == ({"done": True}, 2)
    assert [request.name for request in tools.calls] == ["before", "during"]
    assert [c.name for c in model.requests[3].calls] == ["before", "during"]
    assert not run.mentions("BAD")


def test_tool_calls_between_invalid_answers_do_not_renew_the_budget(model, tools, native_agent):
    tools.add("look")
    model.script(*[answer({"done": 1}), reply(call("look"))] * 5)

    run = native_agent(output_schema=DONE, retries={}).run()

    assert run.failed("STRUCTURED_OUTPUT").structured_output.attempt == 3
    assert len(model.requests) == 5


@pytest.mark.parametrize("arguments", ["", "null"])
def test_no_arguments_means_an_empty_object(model, tools, agent, arguments):
    tools.add("ping")
    model.script(reply(call("ping", arguments)), reply("Done."))

    assert agent().run().response.text == "Done."
    assert tools.calls[0].arguments_json == "{}"


@pytest.mark.parametrize("arguments", ["{", "[]", '"x"', "{}{}"])
def test_broken_arguments_never_become_an_empty_object(model, tools, agent, arguments):
    tools.add("ping")
    model.script(reply(call("ping", arguments)), reply("Done."))

    assert agent().stream().of("tool_result")[0].error
    assert not tools.calls


@pytest.mark.parametrize("arguments", ["", '{"sku":"K', '{"sku":"K7"}'])
def test_no_call_from_a_truncated_turn_runs(model, tools, native_agent, arguments):
    tools.add("stock", schema=obj(["sku"], sku="string"))
    model.script(reply(call("stock", {"sku": "A1"}), call("stock", arguments), stop="length"))

    error = native_agent(output_schema=DONE).run().failed("STRUCTURED_OUTPUT")

    assert error.structured_output.phase == pb.OUTPUT_PHASE_TRUNCATED
    assert not tools.calls and not error.tools_ran


def test_a_call_runs_even_if_its_turn_ends_in_stop(model, tools, native_agent):
    tools.add("look")
    model.script(reply('{"done":false}', call("look"), stop="stop"), answer({"done": True}))

    assert native_agent(output_schema=DONE).run().output == {"done": True}
    assert len(tools.calls) == 1


@pytest.mark.parametrize(("fields", "turns"), [({"max_turns": 2}, 2), ({}, 20)])
def test_max_turns_is_an_error_with_the_transcript_and_usage(model, tools, agent, fields, turns):
    tools.add("look")
    model.always(reply(call("look")))

    run = agent(**fields).stream()

    assert run.failed("MAX_TURNS").usage.input_tokens == 10 * turns
    assert len(model.requests) == turns
    transcript = run.events[-1].error.transcript
    assert sum(message.role == pb.ROLE_ASSISTANT for message in transcript) == turns


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_last_turn_can_ask_for_the_answer(model, tools, native_agent):
    tools.add("look")
    model.script(reply(call("look")), answer({"done": True}))

    run = native_agent(output_schema=DONE, max_turns=2, answer_on_last_turn=True).run()

    assert run.output == {"done": True}
    assert [request.callable_tools for request in model.requests] == [["look"], []]


def test_no_call_of_a_turn_that_would_pass_the_call_budget_runs(model, tools, agent):
    tools.add("look")
    model.always(reply(call("look"), call("look")))

    error = agent(budget={"max_tool_calls": 3}).run().failed("BUDGET")

    assert len(tools.calls) == 2
    assert error.tools_ran and error.transcript


def test_no_request_follows_a_spent_token_budget(model, tools, agent):
    tools.add("look")
    model.always(reply(call("look"), usage=Usage(input=50, output=10)))

    error = agent(budget={"max_tokens": 100}).run().failed("BUDGET")

    assert len(model.requests) == 2
    assert error.usage.input_tokens + error.usage.output_tokens == 120


def test_a_five_mebibyte_prompt_and_result_pass_whole(model, tools, agent):
    large = "x" * (5 << 20)
    tools.add("read", lambda: large)
    model.script(reply(call("read")), reply("Done."))

    assert agent().run(large).response.text == "Done."
    assert model.requests[1].turns[0].text == model.requests[1].results[0].text == large


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_names_that_a_provider_forbids_get_aliases_on_the_wire_only(model, tools, native_agent):
    names = ["depot.list", "depot_list", "9 lives", "n" * 80, "n" * 79 + "m", "final_answer"]
    for name in names:
        tools.add(name, schema=obj(["any"], any={"type": "array"}), description=f"<{name}>")

    def call_each(request):
        wire = {tool.description: alias for alias, tool in request.tools.items()}
        return reply(*(call(wire[f"<{name}>"]) for name in names))

    model.script(call_each, reply('{"done":true}'))

    run = native_agent(output_schema=DONE).stream()

    assert run.output == {"done": True}
    assert [c.name for c in run.of("tool_call")] == names
    assert sorted(request.name for request in tools.calls) == sorted(names)
    assert {c.name for c in model.requests[1].calls} == set(model.requests[0].tools)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_image_from_a_tool_reaches_the_model(model, tools, agent):
    image = pb.Media(media_type="image/png", data=b"\x89PNG picture")
    tools.add("photo", lambda: pb.CallToolResponse(result_json='"Taken."', media=[image]))
    model.script(reply(call("photo"), call("photo")), reply("A dock."))

    assert agent().run().response.text == "A dock."
    assert model.requests[1].raw.count(base64.b64encode(image.data).decode()) == 2


@pytest.mark.parametrize("protocol", ["anthropic", "anthropic/bedrock"])
def test_a_paused_turn_is_sent_back_for_the_model_to_go_on(model, agent):
    thought = Reasoning("Search first.", signature="c2ln")
    model.script(reply(thought, "Searching.", stop="pause_turn"), answer({"done": True}))

    run = agent(output_schema=DONE).stream("Go.")

    assert (run.output, run.response.turns, run.response.attempts) == ({"done": True}, 2, 1)
    assert [delta.text for delta in run.of("text_delta") if delta.commentary] == ["Searching."]
    asked, paused = model.requests[1].turns
    assert (asked.text, paused.text, paused.signatures) == ("Go.", "Searching.", ["c2ln"])


@pytest.mark.parametrize("protocol", ["anthropic"])
def test_a_model_that_pauses_for_ever_runs_out_of_turns(model, agent):
    model.always(reply("Searching.", stop="pause_turn"))

    agent(max_turns=3).run().failed("MAX_TURNS")

    assert len(model.requests) == 3
