"""Transport retries, deadlines, cancellation, and how an error travels over gRPC."""

import json
import socket
from urllib.parse import quote

import grpc
import pytest

from tests.support import (
    API_KEY,
    PATIENCE,
    Gate,
    HttpError,
    Run,
    answer,
    array,
    call,
    obj,
    overloaded,
    pb,
    reply,
)
from tests.support.daemon import run_error


def test_statuses_that_may_pass_are_retried_and_others_are_not(model, agent):
    daemon = agent(max_turns=1)
    for status in (408, 409, 429, 500, 502, 503, 529):
        model.script(overloaded(status), reply("Fine."))
        run = daemon.stream()
        assert (run.response.text, run.response.attempts, run.response.turns) == ("Fine.", 1, 1)
        assert [(r.attempt, r.max_attempts) for r in run.of("transport_retry")] == [(1, 3)]
    for status in (400, 401, 403, 404, 422):
        model.script(HttpError(status, "No such thing.", code="nope"))
        error = daemon.run().failed("PROVIDER")
        assert (error.provider.http_status, error.provider.code) == (status, "nope")
        assert "No such thing." in error.message and not error.provider.retryable


def test_a_provider_that_stays_down_is_unavailable_after_three_tries(model, agent):
    model.always(overloaded())

    error = (
        agent(output_schema=obj(), retries={"max_attempts": 5})
        .run()
        .failed("PROVIDER", "UNAVAILABLE")
    )

    assert len(model.requests) == error.usage.requests == 3
    assert (error.provider.provider, error.provider.model) == ("mock", model.model)


def test_a_refused_connection_is_retried(agent):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/v1"
        run = agent({"base_url": url}, transport_retries={"max_attempts": 2}).stream()

    assert run.failed("PROVIDER", "UNAVAILABLE").provider.http_status == 0
    assert len(run.of("transport_retry")) == 1


def test_an_exhausted_quota_is_not_retried(model, agent):
    model.always(HttpError(429, "Check your plan.", code="insufficient_quota"))

    agent().run().failed("PROVIDER")
    assert len(model.requests) == 1


def test_live_deltas_are_withdrawn_before_a_retry(model, agent):
    gate = Gate(0.9)
    model.script(reply("Once upon a time there", ending="reset", gate=gate), reply("Again."))

    run = agent().stream(on_event=lambda event: event.HasField("text_delta") and gate.open())

    discarded = run.kinds.index("attempt_discarded")
    assert discarded < run.kinds.index("transport_retry")
    assert Run(run.events[discarded:]).text == run.response.text == "Again."


def test_once_a_tool_has_run_the_status_is_not_one_that_clients_retry(model, tools, agent):
    tools.add("charge")
    model.script(reply(call("charge")))
    model.always(overloaded())

    assert agent().run().failed("PROVIDER", "ABORTED").tools_ran


def test_a_retry_after_past_the_deadline_fails_within_it(model, agent):
    model.always(HttpError(429, headers={"retry-after": "3000"}))

    error = agent().run().failed("DEADLINE", "DEADLINE_EXCEEDED")

    assert error.retry_after.seconds == 3000
    assert len(model.requests) == 1


def test_the_callers_deadline_stops_the_request(model, agent):
    model.script(reply("Half", ending="stall"))

    assert agent().run(timeout=2).code.name == "DEADLINE_EXCEEDED"
    assert model.requests.wait_for(1).hung_up.wait(PATIENCE)


def test_the_total_time_out_covers_tools(model, tools, agent):
    tools.add("hang", tools.hang)
    model.always(reply(call("hang")))

    agent(timeouts={"total": "1s"}).stream().failed("DEADLINE", "DEADLINE_EXCEEDED")


def test_cancelling_a_stream_stops_the_providers_reply(model, agent):
    model.script(reply("Half", ending="stall"), reply("Next."))
    daemon = agent()

    stream = daemon.start()
    request = model.requests.wait_for(1)
    stream.cancel()

    assert request.hung_up.wait(PATIENCE)
    assert daemon.run().response.text == "Next."


def test_cancelling_during_a_back_off_sends_no_further_request(model, agent):
    model.script(HttpError(429, headers={"retry-after": "30"}), reply("Next."))
    daemon = agent()

    stream = daemon.start()
    retry = next(event for event in stream if event.HasField("transport_retry"))
    stream.cancel()

    assert retry.transport_retry.delay.seconds == 30
    assert daemon.run().response.text == "Next."
    daemon.stop()
    assert len(model.requests) == 2


def test_cancelling_stops_the_running_tool_and_starts_no_other(model, tools, agent):
    tools.add("hang", tools.hang)
    tools.add("later")
    model.script(reply(call("hang"), call("later")), reply("Next."))
    daemon = agent(max_parallel_tools=1)

    unary = daemon.agents.Run.future(pb.RunRequest(prompt="Hello."))
    tools.calls.wait_for(1)
    unary.cancel()

    tools.abandoned.wait_for(1)
    assert daemon.run().response.text == "Next."
    assert [request.name for request in tools.calls] == ["hang"]


def test_a_large_error_is_shortened_to_fit_the_trailer(model, tools, agent):
    tools.add("read", lambda: "倉" * 20_000)
    name = "n" * 900
    rows = {"json": json.dumps(obj(**{name: array("integer")}))}
    model.script(reply(call("read")), reply(call("read")))
    model.script(answer({name: ["x"] * 500}), HttpError(400, "倉" * 20_000))
    daemon = agent(max_turns=2, output_mode="prompted")

    for kind in ["MAX_TURNS", "STRUCTURED_OUTPUT", "PROVIDER"]:
        with pytest.raises(grpc.RpcError) as failure:
            daemon.agents.Run(pb.RunRequest(prompt="Hello.", output_schema=rows))
        assert pb.ErrorKind.Name(run_error(failure.value).kind) == f"ERROR_KIND_{kind}"
        trailer = dict(failure.value.trailing_metadata())["grpc-status-details-bin"]
        assert len(trailer) * 4 / 3 + len(quote(failure.value.details(), safe=" ")) < 8000


def test_an_error_never_repeats_the_key(model, agent):
    model.script(HttpError(401, f"Incorrect API key provided: {API_KEY}."))

    run = agent().stream()

    run.failed("PROVIDER")
    assert not run.mentions(API_KEY)


def test_a_bad_request_fails_before_any_model_call(model, agent):
    daemon = agent()
    base = {"provider": "mock", "model": "m"}
    unanswered = {"role": "ROLE_ASSISTANT", "parts": [{"tool_call": {"id": "a", "name": "t"}}]}
    for fields in [
        {"prompt": ""},
        {"output_schema": {"json": "{"}},
        {"output_schema": {"json": '{"$ref":"#/$defs/Gone"}'}},
        {"messages": [unanswered]},
        {"attachments": [{"media_type": "video/mp4", "data": b"x"}]},
        {"agent": {"provider": "mock"}},
        # Only the config file names commands, addresses and headers.
        {"agent": base | {"tools": [{"exec": {"argv": ["true"]}, "name": "t"}]}},
        {"agent": base | {"tools": [{"grpc": daemon.address}]}},
        {"agent": base | {"settings": {"headers": {"x-a": "b"}}}},
        {"agent": base | {"settings": {"options_json": "{}"}}},
    ]:
        daemon.stream(**fields).failed("INVALID_REQUEST", "INVALID_ARGUMENT")
    assert "mian" in daemon.run(agent_id="mian").failed("NOT_FOUND", "NOT_FOUND").message
    assert not model.requests
