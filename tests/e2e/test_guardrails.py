"""Guardrails on input and output: built-in rules and a GuardrailService."""

import threading
from concurrent import futures

import grpc
import pytest

from tests.support import PATIENCE, Gate, Reasoning, answer, call, obj, pb, reply, write_config
from tests.support.converse import Conversation, caller_tool
from tests.support.state import APPROVE, pause_of

CARD = r"\b\d{16}\b"
NOTE = obj(note="string")


@pytest.fixture
def service(cleanup):
    """service(function) serves GuardrailService, and returns its address."""

    def start(judge):
        servicer = type("Servicer", (), {"Guard": lambda _, request, context: judge(request)})
        server = grpc.server(futures.ThreadPoolExecutor(4))
        pb.add_GuardrailServiceServicer_to_server(servicer(), server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        cleanup.callback(server.stop, None)
        return f"127.0.0.1:{port}"

    return start


def verdict(action, **fields):
    return pb.GuardResponse(action=f"GUARDRAIL_ACTION_{action}", **fields)


def blocked(run):
    assert run.outcome.HasField("blocked"), run.error or run.outcome
    return run.outcome.blocked


def test_blocked_input_never_reaches_the_model_wherever_it_stands(model, agent):
    daemon = agent(guardrails=[{"name": "cards", "stage": "input", "pattern": CARD}])
    earlier = [
        pb.Message(role="ROLE_USER", parts=[{"text": "It is 4242424242424242."}]),
        pb.Message(role="ROLE_ASSISTANT", parts=[{"text": "Noted."}]),
    ]

    for run in daemon.stream("Use 4242424242424242."), daemon.run("Go on.", messages=earlier):
        assert (blocked(run).guardrail, blocked(run).stage) == ("cards", pb.GUARDRAIL_STAGE_INPUT)
    assert len(model.requests) == 0


def test_input_rules_rewrite_in_order_and_count_characters(model, agent):
    model.script(reply("Ok."))
    hide = {"stage": "input", "pattern": CARD, "action": "rewrite", "replacement": "\\0倉"}
    cut = {"stage": "input", "max_length": 7, "action": "rewrite"}

    run = agent(guardrails=[hide, cut]).stream("Use 4242424242424242 now.")

    assert model.requests[0].last_text == "Use \\0倉"
    assert [event.action for event in run.of("guardrail")] == ["rewrite", "rewrite"]


@pytest.mark.parametrize("schema", [None, NOTE])
def test_no_text_or_part_leaves_before_an_enforcing_output_guardrail_passes(
    model, tools, agent, schema
):
    tools.add("look")
    final = answer({"note": "line\nMARKER"}) if schema else reply("line\nMARKER")
    model.script(reply(Reasoning("MARKER"), "MARKER", call("look")), final)
    fields = {"output_schema": schema} if schema else {}
    daemon = agent(guardrails=[{"stage": "output", "pattern": r"\bMARKER"}], **fields)

    run = daemon.stream(stream_parts=True, include_messages=True)

    assert blocked(run).usage.requests == 2
    assert not run.mentions("MARKER")


def test_an_observing_guardrail_only_reports(model, agent):
    model.script(reply("A long answer.", delta=2))

    run = agent(guardrails=[{"stage": "output", "max_length": 3, "mode": "observe"}]).stream()

    assert run.response.text == run.text == "A long answer."
    assert [(event.action, event.enforced) for event in run.of("guardrail")] == [("block", False)]


def test_a_rewritten_answer_is_all_that_the_caller_gets(model, agent):
    model.script(answer({"note": "Card 4242424242424242."}))
    rule = {"stage": "output", "pattern": CARD, "action": "rewrite", "replacement": '"x"'}

    run = agent(output_schema=NOTE, guardrails=[rule]).stream(include_messages=True)

    assert run.output == {"note": 'Card "x".'}
    assert not run.mentions("4242424242424242")


def test_a_rewritten_answer_is_validated_again(model, agent, service):
    model.script(answer({"note": "fine"}))
    address = service(lambda _: verdict("REWRITE", text='{"note":7}'))

    run = agent(output_schema=NOTE, guardrails=[{"stage": "output", "grpc": address}]).run()

    assert "does not fit the schema" in blocked(run).reason


def test_a_service_asks_for_a_repair_within_the_attempt_budget(model, agent, service):
    model.script(*[answer({"note": note}) for note in ("MARKER", "good", "MARKER", "MARKER")])
    seen = []

    def judge(request):
        seen.append((request.text, request.context["tenant"]))
        return verdict("ALLOW") if "good" in request.text else verdict("REPAIR", reason="Be good.")

    rule = {"stage": "output", "grpc": service(judge)}
    daemon = agent(output_schema=NOTE, retries={"max_attempts": 2}, guardrails=[rule])

    run = daemon.stream(context={"tenant": "north"})
    spent = daemon.stream()

    assert run.output == {"note": "good"} and seen[0] == ('{"note":"MARKER"}', "north")
    assert "Be good." in model.requests[1].last_text
    assert spent.failed("STRUCTURED_OUTPUT").structured_output.phase == pb.OUTPUT_PHASE_GUARDRAIL
    assert not run.mentions("MARKER") and not spent.mentions("MARKER")


@pytest.mark.parametrize("fault", ["raises", "no action", "hangs", "absent"])
def test_a_guardrail_that_fails_or_times_out_blocks(
    model, agent, service, cleanup, tmp_path, fault
):
    released = threading.Event()

    def judge(request):
        if fault == "raises":
            raise ValueError(request.text)
        if fault == "hangs":
            released.wait(PATIENCE)
            return verdict("ALLOW")
        return pb.GuardResponse()

    address = f"unix:{tmp_path}/none" if fault == "absent" else service(judge)
    cleanup.callback(released.set)
    model.script(reply("MARKER"))

    run = agent(guardrails=[{"stage": "output", "grpc": address, "timeout": "300ms"}]).stream()

    assert "failed" in blocked(run).reason
    assert not run.mentions("MARKER")


def test_the_command_line_exits_with_4_when_blocked(model, cli, tmp_path):
    rule = {"stage": "input", "max_length": 2, "message": "Too long."}

    done = cli(
        "run", "-c", write_config(model.config(None, guardrails=[rule]), tmp_path), "-p", "Hello"
    )

    assert (done.returncode, done.stdout) == (4, "")
    assert "Too long." in done.stderr


def stop_and_read_store(daemon):
    daemon.stop()
    return b"".join(path.read_bytes() for path in daemon.config.parent.glob("state.db*"))


def test_a_durable_run_stores_its_input_only_as_the_guardrails_leave_it(model, serve):
    model.script(reply("Ok."))
    rules = [
        {"stage": "input", "pattern": "please", "action": "rewrite"},
        {"stage": "input", "pattern": "MARKER-1", "action": "rewrite", "replacement": "HIDDEN"},
        {"stage": "input", "pattern": "MARKER-2"},
    ]
    daemon = serve(model.config(None, guardrails=rules) | {"store": "sqlite:state.db"})

    first = daemon.stream("please MARKER-1", request_id="a")
    blocked(daemon.stream("please MARKER-2", request_id="b"))

    assert daemon.stream("please MARKER-1", request_id="a").events == first.events
    stored = stop_and_read_store(daemon)
    assert b"HIDDEN" in stored and b"MARKER" not in stored


CALLERS = [caller_tool("stock"), caller_tool("refund", approval="APPROVAL_REQUIRED")]
# What the model's first reply leads to while the steering waits.
FIRST_REPLIES = {"an answer": "First.", "a call": call("stock"), "a pause": call("refund")}


@pytest.fixture
def steered(model, serve):
    """steered(first, rule) steers a durable run twice during the model's first reply."""

    def start(first, rule):
        gate = Gate()
        model.script(reply(FIRST_REPLIES[first], gate=gate), reply("Second."))
        rules = [{"stage": "input", "max_length": 99}, {"stage": "input"} | rule]
        daemon = serve(model.config(None, guardrails=rules) | {"store": "sqlite:state.db"})
        talk = Conversation(daemon, CALLERS, prompt="Go.", request_id="a")

        def on_event(event):
            if event.HasField("turn_started") and event.turn == 1:
                talk.send(steer="One MARKER.")
                talk.send(steer="Two MARKER.")
                talk.send()  # Its `input_ignored` is saved while the steering waits.
            elif event.HasField("input_ignored"):
                gate.open()
            elif event.HasField("tool_request"):
                talk.answer(event.tool_request.call.id, "ok")

        return daemon, talk.finish(on_event)

    return start


@pytest.mark.parametrize("first", FIRST_REPLIES)
def test_steering_is_stored_and_read_only_as_the_guardrails_leave_it(model, steered, first):
    rule = {"pattern": "MARKER|HIDDEN", "action": "rewrite", "replacement": "HIDDEN!"}

    daemon, run = steered(first, rule)
    if first == "a pause":
        resume = {"interaction_id": pause_of(run).id, "decisions": [APPROVE]}
        run = Conversation(daemon, CALLERS, resume=resume).serve(None, refund=lambda: "ok")

    assert run.response.text == "Second."
    assert model.requests[1].last_text.split()[-4:] == ["One", "HIDDEN!.", "Two", "HIDDEN!."]
    stored = stop_and_read_store(daemon)
    assert b"HIDDEN" in stored and b"MARKER" not in stored


@pytest.mark.parametrize("first", FIRST_REPLIES)
def test_blocked_steering_ends_the_run_and_is_not_stored(model, steered, first):
    daemon, run = steered(first, {"pattern": "MARKER"})

    assert blocked(run).guardrail == "pattern" and len(model.requests) == 1
    assert b"MARKER" not in stop_and_read_store(daemon)
