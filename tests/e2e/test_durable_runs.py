"""Runs with a request id, which outlive their caller and their daemon."""

import collections
import contextlib
import os
import random
import resource
import sqlite3
import time

import grpc
import pytest

from tests.support import PATIENCE, Gate, call, obj, pb, reply, write_config

KILLS = int(os.environ.get("TENON_KILLS", "6"))


def test_a_repeated_request_gives_the_same_run_on_any_replica(model, tools, replica):
    tools.add("stock")
    model.script(reply("Looking.", call("stock")), reply("Three."))
    one, other = replica(), replica()

    first = one.stream(request_id="r")

    assert other.stream(request_id="r").events == first.events
    assert other.run(request_id="r").response == first.response
    assert len(tools.calls) == 1
    other.run("Something else.", request_id="r").failed("CONFLICT")


def test_the_run_outlives_its_caller_and_is_watched_from_a_sequence(model, tools, replica):
    tools.add("stock")
    gate = Gate()
    model.script(reply(call("stock")), reply("Three.", gate=gate))
    one, other = replica(), replica()
    stream = one.start(request_id="r")
    seen = next(event for event in stream if event.HasField("tool_result"))
    stream.cancel()

    rest = other.watch(seen.run_id, after=seen.sequence, on_event=lambda _: gate.open())

    assert rest.kinds == ["turn_started", "text_delta", "response"]
    stored = other.agents.GetRun(pb.GetRunRequest(run_id=seen.run_id)).run
    assert (stored.status, stored.outcome) == (pb.RUN_STATUS_FINISHED, rest.outcome)


def test_cancel_run_reaches_the_replica_that_has_it(model, replica):
    model.script(reply("Half", ending="stall"))
    one, other = replica(), replica()

    run = one.stream(
        request_id="r",
        on_event=lambda event: (
            model.requests.wait_until(lambda: len(model.requests) == 1),
            other.agents.CancelRun(pb.CancelRunRequest(run_id=event.run_id)),
        ),
    )

    run.failed("CANCELLED", "CANCELLED")
    assert model.requests[0].hung_up.wait(PATIENCE)


def test_runs_survive_kills_at_random_points(model, tools, replica):
    """TENON_KILLS sets how many times the daemon is killed. Each kill hits four runs."""
    dice, started = random.Random(6), []

    def work(job):
        time.sleep(dice.uniform(0, 0.02))
        return job

    tools.add("charge", work, obj(job="string"))
    tools.add("look", work, obj(job="string"), idempotent=True)

    def respond(request):
        job = [turn.text for turn in request.turns if turn.role == "user" and turn.text][-1]
        step = len(request.results) % 6
        if step == 4 or (step == 0 and request.turns[-1].results):
            return reply(f"Done {job}")
        arguments = {"job": f"{job} step {step}"}
        return reply(call("charge", arguments), call("look", arguments))

    model.script(*[respond] * (40 * KILLS))
    for kill in range(KILLS):
        daemon = replica()
        jobs = [f"job-{kill}-{i}" for i in range(4)]
        streams = [daemon.start(job, request_id=job, session_id=job) for job in jobs]
        heard = [[next(stream)] for stream in streams]
        time.sleep(dice.uniform(0, 0.06))
        daemon.kill()
        for stream, events in zip(streams, heard, strict=True):
            with contextlib.suppress(grpc.RpcError):
                events.extend(stream)
        started += zip(jobs, heard, strict=True)

    daemon = replica()
    for job, heard in started:
        run = daemon.stream(job, request_id=job, session_id=job)
        assert run.response.text == f"Done {job}"
        assert run.events[: len(heard)] == heard
        stored = daemon.conversations.GetConversation(pb.GetConversationRequest(session_id=job))
        assert len(stored.messages) == 6
        for result in (event.tool_result for event in heard if event.HasField("tool_result")):
            assert result in [part.tool_result for m in stored.messages for part in m.parts]

    keys = collections.defaultdict(list)
    for made in tools.calls:
        keys[made.name, made.arguments_json].append(made.idempotency_key)
    assert all(len(used) == 1 for (name, _), used in keys.items() if name == "charge")
    assert all(len(set(used)) == 1 for used in keys.values())
    interrupted = sum(not heard[-1].HasField("response") for _, heard in started)
    print(f"{interrupted} of {len(started)} runs were interrupted")


def test_a_run_without_state_leaves_no_store(model, serve, tmp_path):
    model.script(reply("Hello."))
    daemon = serve(model.config(None) | {"store": "sqlite:state.db"})

    assert daemon.run().response.text == "Hello."
    daemon.stop()

    assert not list(tmp_path.glob("state.db*"))


@pytest.mark.parametrize("fault", ["locked", "full", "restart"])
def test_a_failing_store_is_a_clear_error_and_loses_nothing(model, serve, tmp_path, request, fault):
    postgres = request.getfixturevalue("postgres") if fault == "restart" else None
    url = postgres.new_database() if postgres else "sqlite:state.db"
    model.script(*[reply("Hello.")] * 4)
    daemon = serve(model.config(None) | {"store": url})
    daemon.run("One.", session_id="s")

    with contextlib.ExitStack() as healing:
        if fault == "locked":
            lock = sqlite3.connect(tmp_path / "state.db", isolation_level=None)
            healing.callback(lock.close)
            lock.execute("BEGIN EXCLUSIVE")
        elif fault == "full":
            limit = daemon.process.pid, resource.RLIMIT_FSIZE
            before = resource.prlimit(*limit)
            healing.callback(resource.prlimit, *limit, before)
            resource.prlimit(*limit, (1024, before[1]))
        else:
            postgres.crash()
            healing.callback(postgres.start)
        error = daemon.run("Lost.", session_id="s").failed("UNAVAILABLE", "UNAVAILABLE")
        assert "store" in error.message
        assert daemon.run("No state.").response.text == "Hello."

    daemon.run("Two.", session_id="s").response  # noqa: B018
    assert [turn.text for turn in model.requests[-1].turns] == ["One.", "Hello.", "Two."]


def test_a_pause_that_cannot_be_saved_is_not_announced(model, tools, serve, tmp_path):
    tools.add("refund", approval="APPROVAL_REQUIRED")
    model.script(reply(call("refund")))
    (tmp_path / "state.db").write_text("This is not a database. " * 100)

    run = serve(model.config(None, tools=[tools.source]) | {"store": "sqlite:state.db"}).stream()

    assert run.kinds == ["turn_started", "error"]
    assert "could not be saved" in run.error.message


def test_a_bad_store_is_a_config_error(model, cli, tmp_path):
    done = cli("check", "-c", write_config(model.config(None) | {"store": "state"}, tmp_path))

    assert done.returncode == 2 and "store" in done.stderr
