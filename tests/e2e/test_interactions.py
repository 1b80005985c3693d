"""Runs that pause for a person: approvals and questions, on each kind of store."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import PATIENCE, Reasoning, call, obj, pb, reply, write_config
from tests.support.converse import Conversation, caller_tool
from tests.support.state import APPROVE, pause_of, resume

REFUND = reply(call("refund", {"invoice": "inv_7"}))
NEEDS_APPROVAL = {"schema": obj(invoice="string"), "approval": "APPROVAL_REQUIRED"}


@pytest.fixture
def refund(tools):
    tools.add("refund", **NEEDS_APPROVAL)


@pytest.mark.parametrize("way", ["run", "stream", "converse"])
def test_an_approved_call_runs_with_its_stored_arguments_after_a_restart(
    model, tools, refund, replica, way
):
    model.script(REFUND, reply("Refunded."))
    first = replica()
    pause = pause_of(first.stream(context={"tenant": "north", "user": "u1"}))
    first.kill()

    assert [(c.name, c.arguments_json) for c in pause.approvals] == [
        ("refund", '{"invoice":"inv_7"}')
    ]
    assert len(tools.calls) == 0
    request = {"resume": {"interaction_id": pause.id, "decisions": [APPROVE]}}
    request["context"] = {"tenant": "north", "user": "someone else"}
    second = replica()
    if way == "converse":
        run = Conversation(second, **request).finish(after=None)
    else:
        run = (
            second.run("", **request) if way == "run" else second.stream("", after=None, **request)
        )

    assert run.response.text == "Refunded."
    assert run.response.usage.requests == 2
    assert tools.arguments("refund") == [{"invoice": "inv_7"}]
    assert tools.calls[0].context["user"] == "u1"


def test_one_pause_lists_every_approval_and_results_keep_call_order(model, tools, replica):
    tools.add("a", lambda: "A")
    tools.add("b", lambda: "B", approval="APPROVAL_REQUIRED")
    tools.add("c", lambda: "C", approval="APPROVAL_REQUIRED")
    model.script(reply(call("c"), call("b"), call("a")), reply("Done."))
    first = replica()

    pause = pause_of(first.run())
    c, b = pause.approvals
    assert (c.name, b.name) == ("c", "b")
    again = pause_of(resume(first, pause, {"call_id": c.id, "deny": "Too risky."}))
    assert list(again.approvals) == [b]
    first.kill()
    assert resume(replica(), again, APPROVE).response.text == "Done."

    assert [made.name for made in tools.calls] == ["a", "b"]
    denied, *others = [result.text for result in model.requests[1].results]
    assert "Too risky." in denied and others == ["B", "A"]


def test_fifty_racing_approvals_on_two_replicas_run_the_tool_once(model, tools, refund, replica):
    model.script(REFUND, reply("Refunded."))
    daemons = replica(), replica()
    pause = pause_of(daemons[0].run())
    line = threading.Barrier(50)

    def approve(i):
        line.wait(PATIENCE)
        return resume(daemons[i % 2], pause, APPROVE)

    with ThreadPoolExecutor(50) as pool:
        runs = list(pool.map(approve, range(50)))
    runs.append(resume(daemons[1], pause, APPROVE))

    assert len(tools.calls) == 1
    assert [run.response.text for run in runs if not run.error] == ["Refunded."]
    assert all("resumed" in run.failed("CONFLICT").message for run in runs if run.error)


@pytest.mark.parametrize("idempotent", [False, True])
def test_a_crash_during_an_approved_call_repeats_it_only_if_idempotent(
    model, tools, replica, idempotent
):
    hang_once = lambda **_: tools.hang() if len(tools.calls) == 1 else "paid"  # noqa: E731
    tools.add("refund", hang_once, idempotent=idempotent, **NEEDS_APPROVAL)
    model.script(REFUND, reply("Done."))
    first = replica()
    paused = first.run()
    stream = first.start("", resume={"interaction_id": pause_of(paused).id, "decisions": [APPROVE]})
    tools.calls.wait_until(lambda: len(tools.calls) == 1)
    first.kill()
    stream.cancel()

    assert replica().watch(paused.outcome.run_id).response.text == "Done."
    told = model.requests[1].results[0].text
    assert len(tools.calls) == (2 if idempotent else 1)
    assert told == "paid" if idempotent else "outcome of this call is unknown" in told
    assert len({made.idempotency_key for made in tools.calls}) == 1


def test_a_changed_tool_is_a_clear_error_and_the_pause_stays(model, tools, refund, replica):
    model.script(REFUND, reply("Not refunded."))
    pause = pause_of(replica().run())
    tools.add("refund", description="Refunds every invoice.", **NEEDS_APPROVAL)
    daemon = replica()

    assert '"refund" has changed' in resume(daemon, pause, APPROVE).failed("CONFLICT").message
    assert resume(daemon, pause, {"deny": ""}).response.text == "Not refunded."
    assert len(tools.calls) == 0


def test_decisions_that_do_not_fit_are_refused_and_the_pause_stays(model, refund, replica):
    model.script(REFUND)
    daemon = replica()
    pause = pause_of(daemon.run())

    for bad in [], [{"approve": False}], [{"answer_json": "1"}], [APPROVE | {"call_id": "x"}]:
        resume(daemon, pause, *bad).failed("INVALID_REQUEST", "INVALID_ARGUMENT")

    listed = daemon.agents.ListInteractions(pb.ListInteractionsRequest()).interactions
    assert [(item.interaction, item.agent_id) for item in listed] == [(pause, "main")]


def test_a_question_takes_only_one_of_its_choices(model, replica):
    model.script(
        reply(call("ask_user", {"question": "Which?", "choices": ["red", "blue"]})), reply("Ok.")
    )
    daemon = replica(ask_user=True)

    pause = pause_of(daemon.run())

    assert (pause.questions[0].text, pause.questions[0].choices) == ("Which?", ["red", "blue"])
    resume(daemon, pause, {"answer_json": '"green"'}).failed("INVALID_REQUEST", "INVALID_ARGUMENT")
    assert resume(daemon, pause, {"answer_json": '"blue"'}).response.text == "Ok."
    assert model.requests[1].results[0].text == "blue"


@pytest.mark.parametrize("protocol", ["openai", "anthropic", "gemini"])
def test_a_signature_survives_the_pause(model, refund, replica):
    model.script(reply(Reasoning("Hm.", "c2lnbmVk"), *REFUND.parts), reply("Done."))

    resume(replica(), pause_of(replica().run()), APPROVE).response  # noqa: B018

    assert model.requests[1].signatures == ["c2lnbmVk"]


def test_a_callers_tool_is_approved_and_then_served_on_a_new_stream(model, replica):
    model.script(REFUND, reply("Done."))
    daemon, tool = replica(), caller_tool("refund", **NEEDS_APPROVAL)
    pause = pause_of(Conversation(daemon, [tool], prompt="Go.").finish())

    talk = Conversation(daemon, [tool], resume={"interaction_id": pause.id, "decisions": [APPROVE]})

    assert talk.serve(after=None, refund=lambda invoice: invoice).response.text == "Done."
    assert model.requests[1].results[0].text == "inv_7"


def test_a_cancelled_pause_cannot_be_resumed(model, tools, refund, replica):
    model.script(REFUND)
    daemon = replica()
    paused = daemon.run()

    run = daemon.agents.CancelRun(pb.CancelRunRequest(run_id=paused.outcome.run_id)).run

    assert run.outcome.error.kind == pb.ERROR_KIND_CANCELLED
    resume(daemon, pause_of(paused), APPROVE).failed("CONFLICT")
    assert len(tools.calls) == 0


def test_the_command_line_pauses_and_resumes_with_the_default_store(
    model, tools, refund, cli, tmp_path
):
    model.script(REFUND, reply("Refunded."))
    config = write_config(model.config(None, tools=[tools.source]), tmp_path)

    paused = cli("run", "-c", config, "-p", "Refund it.")
    pause = json.loads(paused.stdout)["id"]
    unclear, done, again = (
        cli("resume", "-c", config, pause, *flags)
        for flags in (["--approve", "--deny", "no"], ["--approve"], ["--approve"])
    )

    assert [step.returncode for step in (paused, unclear, done, again)] == [3, 2, 0, 1]
    assert done.stdout == "Refunded.\n" and len(tools.calls) == 1
    assert (tmp_path / "state/tenon/state.db").stat().st_mode & 0o077 == 0
