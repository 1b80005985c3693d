"""An agent as another's tool."""

import pytest

from tests.support import PATIENCE, Usage, answer, call, obj, reply


@pytest.fixture
def team(serve, model, tools):
    """team(main, expert) starts two agents on one model; `main` has `expert` as a tool."""

    def start(main=None, expert=None):
        config = model.config(None)
        base = config["agents"]["main"]
        config["agents"] = {
            "main": base | {"tools": [{"agent": "expert"}]} | (main or {}),
            "expert": base | {"description": "Knows the stock."} | (expert or {}),
        }
        return serve(config)

    return start


ASK = call("expert", {"prompt": "How many K7?"})


def test_the_inner_answer_is_the_result_and_its_usage_is_added(model, tools, team):
    tools.add("stock")
    model.script(
        reply(ASK, usage=Usage(1, 2)),
        reply(call("stock"), usage=Usage(10, 20)),
        answer({"left": 3}, usage=Usage(100, 200)),
        reply("Three.", usage=Usage(1000, 2000)),
    )
    daemon = team(expert={"tools": [tools.source], "output_schema": obj(left="integer")})

    run = daemon.stream(agent_id="main", context={"tenant": "north"})

    usage = run.response.usage
    assert (usage.input_tokens, usage.output_tokens, usage.requests) == (1111, 2222, 4)
    assert model.requests[0].tools["expert"].description == "Knows the stock."
    assert model.requests[1].last_text == "How many K7?"
    assert model.requests[3].results[0].text == '{"left":3}'
    assert tools.calls[0].context["tenant"] == "north"
    nested = run.of("nested")
    assert {(n.agent_id, n.call_id) for n in nested} == {("expert", run.of("tool_call")[0].id)}
    assert [n.event.sequence for n in nested] == list(range(1, len(nested) + 1))
    assert nested[-1].event.response.output_json == '{"left":3}'


def test_an_inner_failure_goes_to_the_outer_model_without_the_rejected_text(model, team):
    model.script(reply(ASK), answer({"left": "MARKER"}), reply("It failed."))

    run = team(expert={"output_schema": obj(left="integer")}).stream(agent_id="main")

    assert run.response.text == "It failed."
    assert "does not fit the schema" in model.requests[2].results[0].text
    assert not run.mentions("MARKER")


def test_an_agent_that_calls_itself_stops_at_the_depth_limit(model, team):
    model.script(*[reply(ASK)] * 5, *[reply("Done.")] * 5)

    run = team(expert={"tools": [{"agent": "expert"}]}).run(agent_id="expert")

    assert run.response.usage.requests == 10
    assert "nested only 4 deep" in model.requests[5].results[0].text


def test_the_outer_budget_binds_the_inner_agent(model, tools, team):
    tools.add("stock")
    model.script(reply(ASK), reply(call("stock"), call("stock")), reply("Over budget."))
    daemon = team({"budget": {"max_tool_calls": 2}}, {"tools": [tools.source]})

    assert daemon.run(agent_id="main").response.text == "Over budget."
    assert len(tools.calls) == 0


def test_an_inner_call_that_needs_approval_does_not_run(model, tools, team):
    tools.add("refund")
    model.script(reply(ASK), reply(call("refund")), reply("I may not."), reply("No."))
    daemon = team(expert={"tools": [tools.source | {"approval": "required"}]})

    assert daemon.run(agent_id="main").response.text == "No."
    assert len(tools.calls) == 0


def test_cancelling_the_outer_run_stops_the_inner_request(model, team):
    model.script(reply(ASK), reply("Thinking", ending="stall"))
    stream = team().start(agent_id="main")

    next(event for event in stream if event.nested.event.HasField("text_delta"))
    stream.cancel()

    assert model.requests[1].hung_up.wait(PATIENCE)
