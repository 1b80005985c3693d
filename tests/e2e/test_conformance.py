"""One behaviour for every protocol and every output mode."""

import dataclasses

import pytest

from tests.support import (
    PROTOCOLS,
    Reasoning,
    Refusal,
    Usage,
    answer,
    call,
    obj,
    overloaded,
    pb,
    reply,
)

SCHEMA = obj(sku="string", left={"type": "integer", "minimum": 0})
GOOD = {"sku": "é倉📦", "left": 3}
BAD = {"sku": "REJECTED", "left": -1}

NATIVE_AT_LAST = ("native", "final_turn")

pytestmark = pytest.mark.parametrize("protocol", PROTOCOLS)


@pytest.fixture(params=["native", "tool", "final_turn", "prompted"])
def mode(request):
    return request.param


@pytest.fixture
def daemon(mode, tools, native_agent):
    tools.add("stock", lambda sku: {"left": len(sku)}, obj(sku="string"))
    return native_agent(output_schema=SCHEMA, output_mode=mode, retries={})


@pytest.fixture
def finish(mode):
    """The replies that come between the last tool call and the answer."""
    return [reply("That is all I need.", usage=Usage(0, 0))] if mode == "final_turn" else []


def stock(sku):
    return call("stock", {"sku": sku})


def test_a_tool_loop_with_parallel_calls(model, tools, daemon, mode, finish):
    model.script(
        reply("Let me look.", stock("A"), stock("BB"), split=7),
        reply(stock("倉倉倉")),
        *finish,
        answer(GOOD, split=5),
    )

    run = daemon.stream()

    assert run.output == GOOD
    assert run.of("turn_started")[0].output_mode == pb.OutputMode.Value(
        f"OUTPUT_MODE_{mode.upper()}"
    )
    assert [c.name for c in run.of("tool_call")] == ["stock"] * 3 == [c.name for c in tools.calls]
    assert [d.text for d in run.of("text_delta") if not d.commentary] == [run.response.output_json]
    first, last = model.requests[0], model.requests[-1]
    assert len(last.results) == 3
    assert all(str(n) in result.text for n, result in enumerate(last.results, 1))
    assert (bool(first.schema), bool(last.schema)) == (mode == "native", mode in NATIVE_AT_LAST)
    assert ("final_answer" in first.tools) == (mode == "tool")
    assert ("stock" in last.callable_tools) == (mode != "final_turn")
    assert mode != "prompted" or '"left"' in first.system


def test_invalid_and_truncated_answers_are_repaired(model, tools, daemon, finish):
    cut = answer('{"sku":"CUT-OFF","le', stop="length")
    model.script(reply(stock("A")), *finish, answer(BAD), cut, answer(GOOD))

    run = daemon.stream()

    assert (run.output, run.response.attempts) == (GOOD, 3)
    phases = [repair.phase for repair in run.of("repair")]
    assert phases == [pb.OUTPUT_PHASE_SCHEMA, pb.OUTPUT_PHASE_TRUNCATED]
    assert "REJECTED" in model.requests[-2].raw and "/left" in model.requests[-2].last_text
    assert "REJECTED" not in model.requests[-1].raw and "CUT-OFF" not in model.requests[-1].raw
    assert not run.mentions("REJECTED") and not run.mentions("CUT-OFF")
    assert len(tools.calls) == 1


def test_a_refusal_or_a_filter_ends_the_run_at_once(model, tools, daemon):
    for withheld in [reply(Refusal()), reply(stock("A"), stop="filter")]:
        model.script(withheld)
        assert daemon.stream().failed("REFUSAL").usage.requests == 1
    assert not tools.calls


def test_only_the_turn_that_was_cut_or_throttled_is_sent_again(model, tools, daemon, finish):
    model.script(overloaded(429), reply(stock("CUT"), ending="cut"), reply(stock("A")))
    model.script(*finish, answer(GOOD | {"left": 9}, ending="error"), answer(GOOD))

    run = daemon.stream()

    assert (run.output, run.response.attempts) == (GOOD, 1)
    assert [retry.attempt for retry in run.of("transport_retry")] == [1, 2, 1]
    assert tools.arguments("stock") == [{"sku": "A"}]
    assert model.requests[0].raw == model.requests[1].raw == model.requests[2].raw
    assert model.requests[-2].raw == model.requests[-1].raw


def test_usage_is_overwritten_within_a_reply_and_added_across_replies(model, daemon, finish):
    usage = Usage(input=100, output=30, cached=60, reasoning=8)
    model.script(reply(stock("A"), usage=usage), *finish)
    model.script(answer(BAD, usage=usage), answer(GOOD, usage=dataclasses.replace(usage, input=70)))

    assert daemon.run().response.usage == pb.Usage(
        input_tokens=270,
        output_tokens=90,
        cache_read_tokens=180,
        reasoning_tokens=24,
        requests=3 + len(finish),
    )


def test_signatures_are_replayed_after_a_repair_and_in_a_later_run(model, daemon, finish):
    signature = "c2ln+/bmF0dXJl=="
    model.script(reply(Reasoning("I should look.", signature), stock("A"), stock("B")))
    model.script(*finish, answer(BAD, Reasoning("Guess.")), answer(GOOD, Reasoning("Think.")))
    model.script(*finish, answer(GOOD))

    messages = daemon.run(include_messages=True).response.messages
    assert daemon.run("And again?", messages=messages).output == GOOD

    for request in model.requests[1:]:
        assert request.signatures[:1] == ([] if model.kind == "openai/chat" else [signature])


def test_blank_text_and_empty_results_never_become_empty_blocks(model, tools, mode, native_agent):
    tools.add("clear", lambda: "")
    model.script(reply("\n\n", call("clear", "")), *[reply(" ")] * (mode == "final_turn"))
    model.script(reply(), reply("\n"), answer(GOOD))

    run = native_agent(output_schema=SCHEMA, output_mode=mode, retries={}).run()

    assert (run.output, run.response.attempts) == (GOOD, 3)
