"""A key, and the text of a rejected answer, reach nothing that a caller can read."""

import pytest

from tests.support import API_KEY, PROTOCOLS, HttpError, Raw, answer, call, obj, pb, reply

MARKER = "zq7marker"
SCHEMA = obj(
    code={"type": "string", "pattern": "^[A-Z]+$"},
    counts={"type": "object", "additionalProperties": {"type": "integer"}},
)
GOOD = {"code": "OK", "counts": {}}
REJECTED = [
    answer(GOOD | {"code": MARKER}),
    answer(GOOD | {MARKER: 1}),
    answer(GOOD | {"counts": {MARKER: "one"}}),
    answer(GOOD | {"counts": [{"key": MARKER, "value": 1}] * 2}),
    answer(f'{{"{MARKER}":1,"{MARKER}":2}}'),
    answer(f'{{"code":"{MARKER}', stop="length"),
    answer(f'{{"{MARKER}":"{"a" * 3000}","b":"{"b" * 3000}"}}', delta=500),
    reply(f"{MARKER} is the code."),
]

pytestmark = pytest.mark.parametrize("protocol", PROTOCOLS)


def stored(daemon, run_id, session_id):
    """All that the store gives back about a run."""
    messages = [
        *daemon.watch(run_id, after=0).events,
        daemon.agents.GetRun(pb.GetRunRequest(run_id=run_id)),
        daemon.conversations.GetConversation(pb.GetConversationRequest(session_id=session_id)),
    ]
    return b"".join(message.SerializeToString() for message in messages)


def test_rejected_text_is_in_no_event_status_or_stored_run(model, agent):
    daemon = agent(output_schema=SCHEMA, retries={"max_attempts": 2})

    for number, rejected in enumerate(REJECTED):
        model.script(rejected, rejected, rejected, answer(GOOD))
        failed = daemon.stream()
        name = f"n{number}"
        repaired = daemon.stream(include_messages=True, session_id=name, request_id=name)

        failed.failed("STRUCTURED_OUTPUT")
        assert repaired.output == GOOD
        assert not failed.mentions(MARKER) and not repaired.mentions(MARKER)
        assert MARKER.encode() not in stored(daemon, repaired.outcome.run_id, name)


def test_rejected_text_is_not_in_a_transcript(model, tools, agent):
    tools.add("look")
    model.script(REJECTED[0])
    model.always(reply(call("look")))

    run = agent(output_schema=SCHEMA, retries={}, max_turns=2).stream()

    assert run.failed("MAX_TURNS").transcript and not run.mentions(MARKER)


@pytest.mark.parametrize("status", [400, 503])
def test_a_provider_that_quotes_a_repair_request_does_not_leak_the_answer(model, agent, status):
    model.script(REJECTED[0])
    model.always(HttpError(status, f'Bad content: {{"code":"{MARKER}"', {"retry-after-ms": "1"}))

    run = agent(output_schema=SCHEMA, retries={}).stream()

    assert run.error.provider.http_status == status and not run.mentions(MARKER)


def test_tenon_s_own_account_of_a_failed_repair_is_not_withheld(model, agent):
    model.script(answer({"code": MARKER}), Raw([f'data: {{"{MARKER}\n\n'.encode()]))
    once = {"max_attempts": 1}

    run = agent(output_schema=obj(code="integer"), retries={}, transport_retries=once).stream()

    assert run.error.provider.code == "bad_stream"
    assert "withheld" not in run.details and not run.mentions(MARKER)


def test_a_key_that_the_provider_echoes_is_in_no_event_or_status(model, agent):
    daemon = agent()

    # One of the longer messages is shortened in the middle of the key.
    for padding in (0, 990, 1000, 1010):
        for status in (401, 503):
            message = f"{'a' * padding} {API_KEY}"
            model.always(HttpError(status, message, {"retry-after-ms": "1"}, code=API_KEY))
            run = daemon.stream()
            assert run.error.provider.http_status == status and not run.mentions(API_KEY[:10])
