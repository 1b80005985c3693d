"""Choosing an output mode, stepping down from one, and the output tool's rules."""

import pytest

from tests.support import (
    PROTOCOLS,
    HttpError,
    Reasoning,
    ToolError,
    answer,
    call,
    obj,
    pb,
    reply,
    write_config,
)
from tests.support.converse import Conversation, caller_tool

SCHEMA = obj(reserved="boolean")
YES, NO = {"reserved": True}, {"reserved": False}


def obliging(request):
    """A model that calls `reserve` once if it can, then answers in the form it is asked for."""
    if "reserve" in request.callable_tools and not request.results:
        return reply(call("reserve"))
    return answer({"reserved": bool(request.results)})(request)


@pytest.mark.parametrize("kind", ["openai/chat", "ollama", "vllm", "llama.cpp"])
def test_tools_work_on_a_server_that_ignores_them_beside_a_schema(model, tools, agent, kind):
    tools.add("reserve")
    model.always(lambda request: answer(NO)(request) if request.schema else obliging(request))

    run = agent({"kind": kind}, output_schema=SCHEMA).run()

    assert run.response.output_json and len(tools.calls) == 1


@pytest.mark.parametrize(
    "provider",
    [{"kind": kind} for kind in ("llama.cpp", "ollama", "vllm", "groq")]
    + [{"models": [{"native_output_with_tools": False}]}],
    ids=str,
)
def test_native_beside_tools_is_refused_where_it_stops_them(model, tools, cli, tmp_path, provider):
    entry = {"provider": "mock", "model": "m", "output_mode": "native"}
    fields = {"output_schema": SCHEMA, "tools": [tools.source], "fallbacks": [entry]}
    config = model.config(provider, output_mode="native", **fields)

    done = cli("check", "-c", write_config(config, tmp_path))

    assert done.returncode == 2
    assert done.stderr.count("`native_output_with_tools: true` under the provider's `models`") == 2
    assert "agents.main.output_mode" in done.stderr


def test_native_is_refused_for_a_run_that_brings_the_tools_and_only_for_that(model, agent):
    model.always(obliging)
    daemon = agent({"kind": "llama.cpp"}, output_schema=SCHEMA, output_mode="native")

    run = Conversation(daemon, [caller_tool("reserve")], prompt="Go.").finish()

    assert "never call its tools" in run.failed("INVALID_REQUEST", "INVALID_ARGUMENT").message
    assert not model.requests
    assert daemon.run().output == NO


@pytest.mark.parametrize(
    "provider", [{}, {"kind": "llama.cpp", "models": [{"native_output_with_tools": True}]}], ids=str
)
def test_native_beside_tools_is_obeyed_elsewhere(model, tools, agent, provider):
    tools.add("reserve")
    model.always(obliging)

    assert agent(provider, output_schema=SCHEMA, output_mode="native").run().output == YES
    assert model.requests[0].schema


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("gemini", "gemini-2.5-flash"),
        ("anthropic", "claude-opus-5-5"),
        ("anthropic/bedrock", "us.anthropic.claude-fable-5-1"),
    ],
)
@pytest.mark.parametrize("recursive", [False, True])
def test_auto_chooses_a_legal_mode_before_sending(new_model, tools, serve, kind, name, recursive):
    model = new_model(kind, name)
    model.always(obliging)
    tools.add("reserve")
    schema = obj(["next"], reserved="boolean", next={"$ref": "#"}) if recursive else SCHEMA

    run = serve(model.config(output_schema=schema, tools=[tools.source])).stream()

    assert run.output == YES
    assert not run.of("mode_changed")


@pytest.mark.parametrize("mode", ["native", "tool", "final_turn", "prompted"])
def test_a_signature_stays_with_the_conversation_it_is_bound_to(new_model, tools, serve, mode):
    model = new_model("anthropic", "claude-opus-5-5")
    tools.add("reserve")

    def thinks_and_reserves():
        return reply(Reasoning("Reserve it."), call("reserve"))

    model.script(thinks_and_reserves())
    if mode == "final_turn":
        model.script(reply(Reasoning("Enough."), "Done."), answer({"reserved": 1}))
    else:
        model.script(answer({"reserved": 1}, Reasoning("Guess.")), thinks_and_reserves())
    model.script(answer(YES))
    config = model.config(output_schema=SCHEMA, output_mode=mode, retries={}, tools=[tools.source])

    assert serve(config).run().output == YES


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_answer_beside_a_real_call_waits_for_its_result(model, tools, native_agent):
    def reserve():
        raise ToolError("Sold out.")

    tools.add("reserve", reserve)
    model.script(reply(call("final_answer", YES), call("reserve")), answer(NO))

    run = native_agent(output_schema=SCHEMA, output_mode="tool").stream()

    assert run.output == NO
    assert "Sold out." in model.requests[1].last_text
    assert len(model.requests[1].results) == 2
    assert not run.mentions('"reserved":true')


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_repair_answers_every_output_call_and_has_no_empty_block(model, native_agent):
    invalid = [call("final_answer", {"reserved": value}) for value in (1, "yes")]
    model.script(reply("", *invalid), answer(YES))

    assert native_agent(output_schema=SCHEMA, output_mode="tool", retries={}).run().output == YES
    assert len(model.requests[1].results) == 2


def test_a_rejected_mode_steps_down_once_and_is_remembered(model, agent):
    rejection = HttpError(400, "'response_format' of type 'json_schema' is not supported.")
    model.always(lambda request: rejection if request.schema else answer(YES)(request))
    daemon = agent(output_schema=SCHEMA)

    first, second = daemon.stream(), daemon.stream()

    assert first.output == second.output == YES
    (change,) = first.of("mode_changed")
    assert getattr(change, "from") == pb.OUTPUT_MODE_NATIVE != change.to
    assert "not supported" in change.reason
    assert not second.of("mode_changed")
    assert second.of("turn_started")[0].output_mode == change.to
    assert len(model.requests) == 3


def test_a_second_rejection_fails_the_run(model, agent):
    model.always(HttpError(400, "Invalid schema for response_format."))

    run = agent(output_schema=SCHEMA).stream()

    assert run.failed("PROVIDER").provider.http_status == 400
    assert len(model.requests) == 2


def test_a_rejection_for_another_cause_leaves_the_mode_alone(model, agent):
    too_long = HttpError(400, "Maximum context length exceeded.", code="context_length_exceeded")
    model.script(too_long, answer(YES))
    daemon = agent(output_schema=SCHEMA)

    daemon.run().failed("PROVIDER")

    assert daemon.run().output == YES
    assert model.requests[1].schema == SCHEMA


def test_the_draft_before_a_final_turn_is_not_shown_as_the_answer(model, tools, agent):
    tools.add("reserve")
    model.script(reply(call("reserve")), reply('{"reserved":"DRAFT"}'), answer(YES))

    run = agent(output_schema=SCHEMA, output_mode="final_turn", max_turns=2).stream()

    assert run.output == YES
    assert not run.mentions("DRAFT")


def test_text_in_place_of_the_output_tool_is_repaired(model, agent):
    model.script(reply("It is reserved."), answer(YES))

    run = agent(output_schema=SCHEMA, output_mode="tool", retries={}).run()

    assert (run.output, run.response.attempts) == (YES, 2)
    assert "final_answer" in model.requests[1].last_text


@pytest.mark.parametrize("protocol", ["anthropic"])
def test_a_reply_whose_schema_enforcement_failed_is_dropped(model, tools, agent):
    tools.add("reserve")
    model.script(reply(call("reserve"), stop="schema_enforcement_failed"), answer(NO))

    assert agent(output_schema=SCHEMA).run().output == NO
    assert model.requests[0].raw == model.requests[1].raw
    assert not tools.calls
