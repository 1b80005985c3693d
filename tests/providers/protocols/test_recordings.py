"""Real traffic of every supported API, replayed under many splits of its bytes."""

import functools

import pytest

from tests.providers.protocols import recordings, reference
from tests.providers.protocols.probe import answered, decode, encode, user
from tests.support import need_corpus

FOLDER = need_corpus("recordings")
FILES = [str(path.relative_to(FOLDER)) for path in sorted(FOLDER.glob("*/*/*"))]

# Errors that are not permanent, by a word of their message.
FAILURES = {
    "input_schema": "mode_rejected",
    "union types": "mode_rejected",
    "too complex": "mode_rejected",
    "exceeded rate limit": "transient",
    "check your plan.": "transient",
}
OPAQUE_KEYS = {"signature", "thoughtSignature", "thought_signature", "encrypted_content", "data"}
ID_KEYS = {"call_id", "tool_call_id", "tool_use_id"}


@functools.cache
def decoded(name):
    exchanges = recordings.load(FOLDER / name)
    return [(e, decode(e.kind, e.body, status=e.status, headers=e.headers)) for e in exchanges]


def values_under(keys, value):
    """Every non-empty string at one of these keys, in order."""
    if isinstance(value, list):
        return [found for item in value for found in values_under(keys, item)]
    if not isinstance(value, dict):
        return []
    own = [item for key, item in value.items() if key in keys and isinstance(item, str) and item]
    return own + values_under(keys, list(value.values()))


def opaque_state(history):
    # Google's Python SDK rewrites a signature in URL-safe base64.
    return [v.replace("-", "+").replace("_", "/") for v in values_under(OPAQUE_KEYS, history)]


def history_of(body):
    return body.get("messages") or body.get("input") or body["contents"]


@pytest.mark.parametrize("name", FILES)
def test_a_recording_decodes_as_a_plain_reading_does(name):
    if not decoded(name):
        assert b"/converse" in (FOLDER / name).read_bytes(), "only Bedrock's Converse is not used"
    for exchange, got in decoded(name):
        expected = reference.read(exchange)
        if "error" in expected:
            kind = next((v for k, v in FAILURES.items() if k in expected["error"]), "permanent")
            assert (got["failure"], got["error"]) == (kind, expected["error"])
            assert got["status"] == (exchange.status if exchange.status >= 400 else 0)
            continue
        assert {key: got.get(key) for key in expected} | {
            "calls": reference.comparable(got["calls"])
        } == expected
        assert got["incomplete"] == (not any(expected["tokens"]))
        deltas = got["deltas"]
        assert (deltas["text"], deltas["reasoning"]) == (got["text"], got["reasoning"])
        _, call_name, arguments = got["calls"][0] if got["calls"] else ("", "", "")
        assert deltas["call_name"] == call_name
        assert deltas["call_arguments"] in (
            ["", "null", "{}"] if arguments == "{}" else [arguments]
        )


def replays():
    """For each recorded request that follows a turn of calls: ours, and the recorded one."""
    for name in FILES:
        messages = [user("Begin.")]
        pairs = decoded(name)
        for turn, ((exchange, got), (following, _)) in enumerate(
            zip(pairs, pairs[1:], strict=False)
        ):
            if got.get("stop") != "end" or not following.request:
                break
            if len(history_of(following.request)) <= len(history_of(exchange.request)):
                break
            messages += answered(got["message"], turn)
            model = "gemini-2.5" if exchange.kind == "gemini" else "m"
            ours = encode(exchange.kind, messages, model)["body"]
            yield name, history_of(ours), history_of(following.request)


def test_the_next_request_replays_the_opaque_state_and_ids_of_the_recorded_one():
    with_state = set()
    for name, ours, recorded in replays():
        theirs = opaque_state(recorded)
        # Some recorders drop state that they were given.
        assert [v for v in opaque_state(ours) if v in theirs] == theirs, name
        given = b"".join(exchange.body for exchange, _ in decoded(name))
        ids = [id for id in values_under(ID_KEYS, recorded) if id.encode() in given]
        assert set(ids) <= set(values_under(ID_KEYS, ours)), name
        if theirs:
            with_state.add(name.split("/")[0])
    assert with_state >= {"gemini", "openai-responses", "openrouter"}


@pytest.mark.parametrize("name", [name for name in FILES if name.startswith("anthropic/")])
def test_claudes_blocks_go_back_as_they_came(name):
    for exchange, got in decoded(name):
        if got.get("stop") == "end" and got["message"].get("parts"):
            ours = encode("anthropic", [user("Begin."), *answered(got["message"])])["body"]
            blocks = reference.claude_message(exchange)["content"]
            assert ours["messages"][1]["content"] == blocks
