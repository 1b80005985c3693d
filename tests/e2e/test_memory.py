"""Conversations by session id, on each kind of store."""

import grpc
import pytest

from tests.support import (
    PATIENCE,
    Gate,
    HttpError,
    Reasoning,
    answer,
    call,
    obj,
    pb,
    reply,
    write_config,
)
from tests.support.state import APPROVE, pause_of, resume


def texts(request):
    return [turn.text for turn in request.turns]


def test_a_session_continues_on_another_replica_without_its_failed_attempts(model, replica):
    model.script(answer({"n": "MARKER"}), answer({"n": 1}), answer({"n": 2}))
    fields = {"output_schema": obj(n="integer"), "retries": {}}
    replica(**fields).run("One.", session_id="s")
    daemon = replica(**fields)

    assert daemon.run("Two.", session_id="s").output == {"n": 2}

    assert texts(model.requests[2]) == ["One.", '{"n":1}', "Two."]
    stored = daemon.conversations.GetConversation(pb.GetConversationRequest(session_id="s"))
    assert stored.conversation.message_count == 4 and "MARKER" not in str(stored)


def test_a_failed_run_without_effects_stores_nothing_and_a_deleted_session_starts_anew(
    model, replica
):
    model.script(HttpError(400), reply("A."), reply("B."))
    daemon = replica()

    daemon.run("Lost.", session_id="s").failed("PROVIDER")
    daemon.run("One.", session_id="s")
    listed = daemon.conversations.ListConversations(pb.ListConversationsRequest()).conversations
    daemon.conversations.DeleteConversation(pb.DeleteConversationRequest(session_id="s"))
    daemon.run("Two.", session_id="s")

    assert [(c.session_id, c.message_count) for c in listed] == [("s", 2)]
    assert [texts(request) for request in model.requests[1:]] == [["One."], ["Two."]]


def test_a_second_run_on_a_conversation_is_refused_before_any_request(model, replica):
    gate = Gate()
    model.script(reply("First.", gate=gate), reply("Third."))
    one, other = replica(), replica()
    first = one.start("One.", session_id="s")
    model.requests.wait_until(lambda: len(model.requests) == 1)

    other.run("Two.", session_id="s").failed("CONFLICT")
    gate.open()
    list(first)
    other.run("Three.", session_id="s")

    assert texts(model.requests[1]) == ["One.", "First.", "Three."]


def test_a_paused_run_keeps_its_conversation_and_adds_to_it_when_resumed(model, tools, replica):
    tools.add("refund", approval="APPROVAL_REQUIRED")
    model.script(reply("A."), reply(call("refund")), reply("B."), reply("C."))
    daemon = replica()
    daemon.run("One.", session_id="s")
    pause = pause_of(daemon.run("Two.", session_id="s"))

    daemon.run("Too soon.", session_id="s").failed("CONFLICT")
    resume(daemon, pause, APPROVE)
    daemon.run("Three.", session_id="s")

    assert texts(model.requests[3]) == ["One.", "A.", "Two.", "", "", "B.", "Three."]


@pytest.mark.parametrize("during", ["stream", "back-off", "tool", "two tools"])
def test_after_a_cancellation_the_next_prompt_works(model, tools, replica, during):
    tools.add("quick")
    tools.add("slow", tools.hang)
    first, sign = {
        "stream": (reply("Half", ending="stall"), "text_delta"),
        "back-off": (HttpError(429, headers={"retry-after": "20"}), "transport_retry"),
        "tool": (reply(call("slow")), "tool_call"),
        "two tools": (reply(call("quick"), call("slow"), call("quick")), "tool_result"),
    }[during]
    model.script(first, reply("Here."))
    daemon = replica(max_parallel_tools=1)
    stream = daemon.start("One.", session_id="s")
    run_id = next(event for event in stream if event.HasField(sign)).run_id
    if "tool" in during:
        tools.calls.wait_until(lambda: any(made.name == "slow" for made in tools.calls))

    stream.cancel()

    assert daemon.run("Two.", session_id="s").response.text == "Here."
    daemon.watch(run_id).failed("CANCELLED", "CANCELLED")
    if during == "stream":
        assert model.requests[0].hung_up.wait(PATIENCE)
    if "tool" in during:
        tools.abandoned.wait_until(lambda: len(tools.abandoned) == 1)
        assert any("unknown" in result.text for result in model.requests[1].results)
    assert len(tools.arguments("quick")) == (during == "two tools")


@pytest.mark.parametrize("keep", [1, 2, 3, 4])
def test_compaction_keeps_whole_exchanges_at_every_window_size(model, tools, replica, keep):
    tools.add("look")

    def respond(request):
        if request.system.startswith("Summarize"):
            return reply("SUMMARY")
        return reply("Done.") if request.turns[-1].results else reply(call("look"), call("look"))

    model.script(*[respond] * 20)
    daemon = replica(memory={"compact_after_tokens": 1, "keep_exchanges": keep})

    runs = [daemon.run(f"Question {i}.", session_id="s") for i in range(6)]

    last = model.requests[-1]
    assert runs[-1].response.usage.requests == 3
    assert "SUMMARY" in last.turns[0].text and len(last.calls) == 2 * (keep + 1)
    assert [i for i in range(6) if f"Question {i}." in last.raw] == list(range(5 - keep, 6))
    stored = daemon.conversations.GetConversation(pb.GetConversationRequest(session_id="s"))
    assert (len(stored.messages), stored.summarized_messages) == (24, 4 * (5 - keep))


@pytest.mark.parametrize("protocol", ["anthropic"])
def test_a_stored_signature_is_replayed_only_while_what_precedes_it_is_unchanged(model, replica):
    signed = [reply(Reasoning("Hm.", f"c2ln{i}A=="), "Ok.") for i in range(4)]
    model.script(*signed[:3], reply("SUMMARY"), signed[3])
    for fields in {}, {}, {"instructions": "New."}:
        replica(**fields).run(session_id="s")
    replica(memory={"compact_after_tokens": 1, "keep_exchanges": 2}).run(session_id="s")

    assert [request.signatures for request in model.requests] == [[], ["c2ln0A=="], [], [], []]


def test_one_tenant_cannot_reach_anothers_conversations_runs_or_interactions(model, tools, replica):
    tools.add("refund", approval="APPROVAL_REQUIRED")
    model.script(reply("SECRET"), reply(call("refund")), reply("Hello."))
    daemon, north, south = replica(), {"tenant": "north"}, {"tenant": "south"}
    run_id = daemon.run(session_id="s", request_id="r", context=north).outcome.run_id
    pause = pause_of(daemon.run(session_id="p", context=north))
    agents, conversations = daemon.agents, daemon.conversations

    for method, request in [
        (agents.GetRun, pb.GetRunRequest(run_id=run_id, **south)),
        (agents.CancelRun, pb.CancelRunRequest(run_id=run_id, **south)),
        (lambda r: list(agents.WatchRun(r)), pb.WatchRunRequest(run_id=run_id, **south)),
        (conversations.GetConversation, pb.GetConversationRequest(session_id="s", **south)),
        (conversations.DeleteConversation, pb.DeleteConversationRequest(session_id="s", **south)),
    ]:
        with pytest.raises(grpc.RpcError) as failure:
            method(request)
        assert failure.value.code() == grpc.StatusCode.NOT_FOUND
    resume(daemon, pause, APPROVE, context=south).failed("NOT_FOUND", "NOT_FOUND")
    assert not agents.ListRuns(pb.ListRunsRequest(**south)).runs
    assert not agents.ListInteractions(pb.ListInteractionsRequest(**south)).interactions
    assert not conversations.ListConversations(pb.ListConversationsRequest(**south)).conversations
    assert daemon.run(session_id="s", request_id="r", context=south).response.text == "Hello."
    assert "SECRET" not in model.requests[2].raw
    assert len(agents.ListRuns(pb.ListRunsRequest(**north)).runs) == 2


def test_the_command_line_continues_a_session(model, cli, tmp_path):
    model.script(reply("A."), reply("B."))
    config = write_config(model.config(None), tmp_path)

    for prompt in "One.", "Two.":
        cli("run", "-c", config, "--session", "s", "-p", prompt)

    assert texts(model.requests[1]) == ["One.", "A.", "Two."]
