"""What every client does, whatever its language."""

import json
import types

import pytest

from tests.support import PATIENCE, HttpError, answer, call, obj, reply
from tests.support.tls import Authority

SOLVED = {"answer": "Refunded 49 € 🎉", "actionsTaken": ["refund"], "needsHuman": False}
WRONG = SOLVED | {"needsHuman": "no"}
# A double holds neither this number nor the next.
LARGE = 2**63 - 3

both_modes = pytest.mark.parametrize("mode", ["run", "stream"])


@both_modes
def test_the_output_type_becomes_the_schema_and_the_answer_comes_back_typed(
    client, model, native_agent, mode
):
    model.script(answer(SOLVED))

    report = client.run(native_agent(), mode, agent="main", output="support", prompt="Wie? 🎉")

    assert report["output"] == SOLVED and report["run_id"]
    assert sorted(model.requests[0].schema["properties"]) == sorted(SOLVED)
    assert model.requests[0].last_text == "Wie? 🎉"


def test_text_streams_in_pieces_and_may_pass_four_megabytes(client, model, agent):
    long = "x" * 5_000_000
    model.script(reply("One, two, three, four."), reply(long, delta=100_000))
    daemon = agent()

    report = client.run(daemon, "stream")

    assert report["text"] == report["deltas"] == "One, two, three, four."
    assert report["events"][:2] == ["turn_started", "text_delta"]
    assert client.run(daemon).get("text") == long


@both_modes
def test_local_tools_get_typed_arguments_and_their_errors_reach_the_model(
    client, model, native_agent, mode
):
    model.script(
        reply(call("stock", {"sku": "K7"}), call("stock", {"sku": "none"}), call("whoami")),
        answer(SOLVED),
    )

    report = client.run(
        native_agent(), mode, output="support", tools=True, context={"tenant": "acme"}
    )

    assert report["output"] == SOLVED
    stock = model.requests[0].tools["stock"]
    assert stock.description == "Counts what is left." and stock.schema["required"] == ["sku"]
    found, missing, caller = model.requests[1].results
    assert json.loads(found.text) == {"left": 3}
    assert "no such sku" in missing.text
    assert json.loads(caller.text)["tenant"] == "acme" and json.loads(caller.text)["key"]


@both_modes
def test_the_calls_of_one_turn_run_at_the_same_time(client, model, agent, mode):
    model.script(reply(call("meet"), call("meet")), reply("Done."))

    assert client.run(agent(), mode, tools=True)["text"] == "Done."
    assert [result.text for result in model.requests[1].results] == ["met", "met"]


def test_large_integers_survive_in_arguments_results_and_output(client, model, native_agent):
    model.script(reply(call("next_id", {"id": LARGE})), answer({"id": -LARGE}))

    report = client.run(native_agent(), output="ledger", tools=True)

    assert json.loads(model.requests[1].results[0].text) == {"id": LARGE + 1}
    assert report["output"] == {"id": -LARGE}


def test_an_invalid_answer_is_repaired_and_never_seen(client, model, agent):
    model.script(answer(WRONG), answer(SOLVED))

    report = client.run(agent(retries={}), "stream", output="support")

    assert report["output"] == json.loads(report["deltas"]) == SOLVED
    assert report["attempts"] == 2 and "repair" in report["events"]


@both_modes
def test_an_approved_call_runs_when_the_run_resumes(client, model, agent, mode):
    model.script(reply(call("refund", {"invoice": "A1"})), answer(SOLVED))
    daemon, run = agent(), {"mode": mode, "output": "support", "tools": True}

    pause = client.run(daemon, **run)
    assert (pause["type"], pause["approvals"]) == ("interaction", ["refund"])

    assert client.run(daemon, resume=pause["id"], **run)["output"] == SOLVED
    assert model.requests[1].results[0].text == "refunded A1"


def test_after_a_resume_tools_see_the_context_that_the_run_began_with(client, model, agent):
    model.script(reply(call("refund", {"invoice": "A1"})), reply(call("whoami")), reply("Done."))
    daemon = agent()
    pause = client.run(daemon, tools=True, context={"tenant": "acme", "user": "ada"})

    client.run(daemon, tools=True, resume=pause["id"], context={"tenant": "acme", "user": "eve"})

    assert json.loads(model.requests[2].results[-1].text)["user"] == "ada"


def test_a_denial_and_an_answer_reach_the_model(client, model, agent):
    model.script(
        reply(call("refund", {"invoice": "A1"})),
        reply(call("ask_user", {"question": "Which?"})),
        reply("Done."),
    )
    daemon = agent(ask_user=True)

    pause = client.run(daemon, tools=True)
    pause = client.run(daemon, tools=True, resume=pause["id"], deny="Too much.")
    assert pause["questions"] == ["Which?"]

    assert client.run(daemon, tools=True, resume=pause["id"], answer="B2")["text"] == "Done."
    denied, answered = model.requests[2].results
    assert "Too much." in denied.text and "B2" in answered.text


@both_modes
def test_a_guardrail_gives_the_blocked_outcome(client, agent, mode):
    rule = {"name": "cards", "stage": "input", "pattern": r"\d{16}", "message": "No cards."}

    report = client.run(agent(guardrails=[rule]), mode, output="support", prompt="4" * 16)

    assert (report["type"], report["guardrail"]) == ("blocked", "cards")
    assert report["reason"] == "No cards."


@pytest.mark.parametrize("how", [{}, {"mode": "stream"}, {"tools": True}], ids=" ".join)
def test_errors_are_typed(client, model, agent, how):
    model.script(answer(WRONG), HttpError(400, "No such model."))
    daemon = agent()

    invalid = client.run(daemon, output="support", **how)
    rejected = client.run(daemon, **how)
    unknown = client.run(daemon, agent="nobody", **how)

    assert [(error["kind"], error["code"]) for error in (invalid, rejected, unknown)] == [
        ("ERROR_KIND_STRUCTURED_OUTPUT", "FAILED_PRECONDITION"),
        ("ERROR_KIND_PROVIDER", "FAILED_PRECONDITION"),
        ("ERROR_KIND_NOT_FOUND", "NOT_FOUND"),
    ]
    assert invalid["violations"] == ["/needsHuman"]
    assert "nobody" in unknown["message"]


@pytest.mark.parametrize("local_tools", [False, True])
def test_a_missing_daemon_is_an_error(client, local_tools):
    nowhere = types.SimpleNamespace(address=f"unix:{client.home}/none.sock")

    assert client.run(nowhere, tools=local_tools)["code"] == "UNAVAILABLE"


@pytest.mark.parametrize("local_tools", [False, True])
def test_cancelling_stops_the_model_request(client, model, agent, local_tools):
    model.script(reply("Half of it", ending="stall"))

    report = client.run(agent(), "stream", tools=local_tools, cancel_after="text_delta")

    assert report["type"] == "cancelled"
    assert model.requests[0].hung_up.wait(PATIENCE)


def test_a_deadline_ends_the_run(client, model, agent):
    model.always(reply("Half of it", ending="stall"))

    assert client.run(agent(), timeout_ms=200)["code"] == "DEADLINE_EXCEEDED"


def test_sessions_request_ids_and_attachments_are_passed_on(client, model, agent):
    model.script(reply("First."), reply("Second."))
    daemon, again = agent(), {"session_id": "s1", "request_id": "r1", "prompt": "More."}

    client.run(daemon, session_id="s1", pdf="%PDF-1.4")
    second, repeat = client.run(daemon, **again), client.run(daemon, **again)

    assert model.requests[0].turns[0].media == [("application/pdf", b"%PDF-1.4")]
    assert [turn.text for turn in model.requests[1].turns] == ["Hello.", "First.", "More."]
    assert second == repeat and second["text"] == "Second."


def test_a_token_goes_over_tls_to_a_verified_daemon(client, model, guarded, tmp_path):
    model.always(reply("Welcome."))
    daemon = guarded()
    good = {"ca_file": f"{tmp_path}/ca.pem", "token": (tmp_path / "token").read_text().strip()}
    stranger = Authority(tmp_path, "stranger").file

    for mode in "run", "stream":
        assert client.run(daemon, mode, **good)["text"] == "Welcome."
        assert client.run(daemon, mode, **good | {"token": "wrong"})["code"] == "UNAUTHENTICATED"
    assert client.run(daemon, **good | {"ca_file": stranger})["code"] == "UNAVAILABLE"


def test_the_default_address_is_the_daemons(client, model, serve):
    model.script(reply("Here."))
    serve(model.config(), listen=f"unix:{client.home}/tenon/tenon.sock")

    assert client.send(mode="run", prompt="Where?")["text"] == "Here."


def test_the_same_tools_can_be_served_as_a_tool_service(client, model, agent):
    address = f"unix:{client.home}/tools.sock"
    assert client.send(mode="serve", address=address)["type"] == "serving"
    model.script(
        reply(call("next_id", {"id": LARGE}), call("stock", {"sku": "none"}), call("whoami")),
        reply(call("meet"), call("meet")),
        reply(call("refund", {"invoice": "A1"})),
    )
    daemon = agent(tools=[{"grpc": address}], output_schema=obj(done="boolean"))

    report = client.run(daemon, context={"tenant": "acme"})

    following, missing, caller, *meetings = model.requests[2].results
    assert json.loads(following.text) == {"id": LARGE + 1}
    assert "no such sku" in missing.text
    assert json.loads(caller.text)["tenant"] == "acme" and json.loads(caller.text)["key"]
    assert [result.text for result in meetings] == ["met", "met"]
    assert report["approvals"] == ["refund"]
