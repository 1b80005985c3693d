"""Synthetic replies, for what no recording shows."""

import json
import random
from base64 import b64encode

import pytest

from tests.providers.protocols.probe import KINDS, decode, decode_each, frame, stream

CHAT = "openai/chat"


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def chat(*events, finish="stop"):
    return stream(CHAT, *events, chunk(finish), "[DONE]")


def fragment(arguments, name=None, **fields):
    return chunk(tool_calls=[fields | {"function": {"name": name, "arguments": arguments}}])


def block(index, start, *deltas, closed=True):
    events = [{"type": "content_block_start", "index": index, "content_block": start}]
    events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
    return events + [{"type": "content_block_stop", "index": index}] * closed


def claude(*events, stop="end_turn"):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 20, "output_tokens": 1}
    return [
        {"type": "message_start", "message": {"content": [], "usage": usage}},
        *events,
        {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 4}},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]


def candidate(*parts, **fields):
    return {"candidates": [{"content": {"parts": list(parts)}} | fields]}


def saying(kind, *pieces):
    """The events of a whole reply whose text comes in these pieces."""
    if kind == CHAT:
        return [*(chunk(content=piece) for piece in pieces), chunk("stop"), "[DONE]"]
    if kind == "openai":
        deltas = [{"type": "response.output_text.delta", "delta": piece} for piece in pieces]
        return [*deltas, {"type": "response.completed", "response": {}}]
    if kind == "gemini":
        return [*(candidate({"text": piece}) for piece in pieces), candidate(finishReason="STOP")]
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
    return claude(*block(0, {"type": "text", "text": ""}, *deltas))


def raw_bytes(events):
    """Events as text in which Python's stand-ins for single bytes are not escaped."""
    return [e if isinstance(e, str) else json.dumps(e, ensure_ascii=False) for e in events]


@pytest.mark.parametrize("kind", KINDS)
def test_characters_cut_between_events_are_joined(kind):
    pieces = [bytes([byte]).decode(errors="surrogateescape") for byte in "é倉📦".encode()]
    got = decode(kind, stream(kind, *raw_bytes(saying(kind, *pieces))))
    assert got["text"] == got["deltas"]["text"] == "é倉📦"

    got = decode(kind, stream(kind, *saying(kind, "a\ud83d", "", "\udce6b")))
    assert got["text"] == got["deltas"]["text"] == "a📦b"


@pytest.mark.parametrize("kind", KINDS)
def test_half_a_character_that_stays_half_is_replaced(kind):
    got = decode(kind, stream(kind, *saying(kind, "\ud83d", "x\udce6", "\ud83d")))
    assert got["text"] == got["deltas"]["text"] == "\ufffdx\ufffd\ufffd"


@pytest.mark.parametrize("kind", KINDS)
def test_a_stream_cut_anywhere_is_worth_retrying_and_never_a_success(kind):
    body = stream(kind, *saying(kind, "Hello")).rstrip(b"\n")
    cuts = decode_each(kind, [body[:size] for size in range(len(body))], split=False)
    assert {got.get("failure") for got in cuts} == {"transient"}
    assert all(got["incomplete"] for got in cuts)
    assert decode(kind, body)["text"] == "Hello"


@pytest.mark.parametrize("kind", KINDS)
def test_the_end_marker_ends_the_reply_whatever_the_socket_does(kind):
    got = decode(kind, stream(kind, *saying(kind, "Hello")), reset=True)
    if kind == "gemini":  # It has no marker.
        assert got["failure"] == "transient"
    else:
        assert (got["text"], got["before_close"]) == ("Hello", True)


@pytest.mark.parametrize("kind", KINDS)
def test_an_error_inside_a_stream_fails_it(kind):
    first, *rest = saying(kind, "Hello")
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    got = decode(kind, stream(kind, first, error, *rest))
    assert (got["failure"], got["error"]) == ("transient", "Overloaded")


@pytest.mark.parametrize("kind", KINDS)
def test_mangled_replies_give_one_outcome_in_valid_utf8(kind):
    rng = random.Random(7)
    junk = ["null", "[]", "{}", "-1", "1e99", '"\\ud83d"', '"\udcff"', "true", '[{"index":7}]']
    extra = [fragment("{", "f", id="a"), *block(1, {"type": "tool_use"}, {"partial_json": "{"})]

    def mangle(value):
        if rng.random() < 0.06:
            return rng.choice(junk)
        if isinstance(value, dict):
            return "{" + ",".join(f'"{key}":{mangle(item)}' for key, item in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ",".join(map(mangle, value)) + "]"
        return json.dumps(value)

    events = extra + saying(kind, "é", "b")
    bodies = [
        stream(kind, *(e if e == "[DONE]" else mangle(e) for e in events)) for _ in range(300)
    ]
    outcomes = {got.get("stop", "failure") for got in decode_each(kind, bodies, split=False)}
    assert outcomes >= {"end", "failure"}


def test_event_framing_may_vary():
    body = (
        b'\xef\xbb\xbf: hello\r\n\r\nid: 1\r\nretry: 5\r\ndata:{"choices":[{"delta":\r\n'
        b'data: {"content":"Hi"},"finish_reason":"stop"}]}\r\n\r\ndata:\n\ndata: [DONE]\n\n'
    )
    assert decode(CHAT, body)["text"] == "Hi"


@pytest.mark.parametrize(
    "kind, events",
    [
        (CHAT, [chunk(role="assistant", content="")]),
        ("openai", [{"type": "response.created"}, {"type": "keepalive"}]),
        ("anthropic", [claude()[0], {"type": "ping"}]),
    ],
)
def test_comments_pings_and_preambles_are_not_progress(kind, events):
    assert not decode(kind, b": wait\n\n" + stream(kind, *events))["progressed"]


def test_an_endless_line_or_reply_stops_at_a_limit():
    line = decode(CHAT, b"data: " + b" " * (33 << 20))
    assert (line["failure"], line["before_close"]) == ("permanent", True)
    assert "32 MiB" in line["error"]
    reply = decode(CHAT, chat(*[chunk(refusal=" " * (1 << 20))] * 17))
    assert "16 MiB" in reply["error"]
    calls = chat(*(fragment("", "f", index=index) for index in range(5000)))
    assert "4096 parts" in decode(CHAT, calls, split=False)["error"]


@pytest.mark.parametrize("body, type", [("<html>", "text/html"), ('{"ok":1}', "application/json")])
def test_a_success_that_is_no_reply_points_at_the_base_url(body, type):
    got = decode(CHAT, body, headers={"Content-Type": type})
    assert got["failure"] == "permanent" and "base_url" in got["error"]


@pytest.mark.parametrize(
    "first, later, second",
    [
        ({"index": 0, "id": "a"}, {"index": 0}, {"index": 0, "id": "b"}),
        ({"index": 1, "id": "a"}, {"index": 1, "id": ""}, {"index": 2, "id": "b"}),
        ({"id": "a"}, {}, {"id": "b"}),
        ({"index": 0, "id": "a"}, {"index": 0, "id": "a", "name": "f"}, {"index": 0, "id": "a"}),
        ({"id": ""}, {"name": ""}, {"id": ""}),
        ({"index": 0, "id": "a"}, {"index": 0, "id": "changed"}, {"index": 1, "id": "a"}),
    ],
)
def test_chat_calls_stay_distinct(first, later, second):
    events = [fragment('{"s":"}', "f", **first), fragment('{"}', **later)]
    got = decode(CHAT, chat(*events, fragment("{}", "f", **second)))
    assert got["calls"] == [(first["id"], "f", '{"s":"}{"}'), (second["id"], "f", "{}")]


def test_interleaved_chat_calls_at_one_index_follow_their_ids():
    starts = [fragment('{"n":', "f", index=0, id=id) for id in "ab"]
    ends = [fragment("1}", index=0, id="a"), fragment("2}", index=0, id="b")]
    assert decode(CHAT, chat(*starts, *ends))["calls"] == [
        ("a", "f", '{"n":1}'),
        ("b", "f", '{"n":2}'),
    ]


@pytest.mark.parametrize("arguments", ["", None, "null", {}])
def test_missing_arguments_are_an_empty_object_only_in_a_finished_turn(arguments):
    assert decode(CHAT, chat(fragment(arguments, "f")))["calls"] == [("", "f", "{}")]
    if arguments != {}:
        cut = decode(CHAT, chat(fragment(arguments, "f"), finish="length"))
        assert (cut["stop"], cut["calls"]) == ("truncated", [("", "f", arguments or "")])


def test_arguments_that_come_as_a_value_keep_their_digits_and_order():
    arguments = '{"z":18446744073709551617,"a":0.10}'
    part = '{"functionCall":{"name":"f","args":' + arguments + "}}"
    body = '{"candidates":[{"finishReason":"STOP","content":{"parts":[' + part + "]}}]}"
    assert decode("gemini", body)["calls"] == [("", "f", arguments)]


@pytest.mark.parametrize(
    "reason, stop",
    [("model_length", "truncated"), ("content_filter", "refusal"), ("novel", "refusal")],
)
def test_a_bad_finish_reason_is_kept_and_not_overruled(reason, stop):
    got = decode(CHAT, chat(chunk(reason, content="{}")))
    assert (got["stop"], got["raw_stop"], got["incomplete"]) == (stop, reason, True)


def test_a_chat_stream_that_ends_in_no_reason_or_in_error_has_failed():
    for finish in (None, "error"):
        assert decode(CHAT, chat(chunk(content="{}"), finish=finish))["failure"] == "transient"


def test_the_usage_after_a_finish_reason_stands_for_a_missing_end_marker():
    usage = {"usage": {"prompt_tokens": 1}}
    assert decode(CHAT, stream(CHAT, chunk("stop", content="Hi"), usage))["text"] == "Hi"
    assert decode(CHAT, stream(CHAT, chunk(content="Hi"), usage))["failure"] == "transient"
    assert decode(CHAT, stream(CHAT, chunk("stop"), usage), reset=True)["failure"] == "transient"


def test_text_is_no_answer_if_the_server_lost_the_call_beside_it():
    assert decode(CHAT, chat(chunk(content="{}"), finish="tool_calls"))["stop"] == "malformed_call"


def test_a_repeated_item_is_one_call_and_a_reused_position_is_two():
    def done(id):
        item = {"type": "function_call", "call_id": id, "name": "f", "arguments": "{}"}
        return {"type": "response.output_item.done", "output_index": 0, "item": item}

    got = decode("openai", stream("openai", done("a"), done("a"), done("b"), *saying("openai")))
    assert got["calls"] == [("a", "f", "{}"), ("b", "f", "{}")]


def test_a_bedrock_chunk_may_have_its_members_in_any_order():
    headers = {":message-type": "event", ":event-type": "chunk"}
    events = [json.dumps(event).encode() for event in saying("anthropic", "Hello")]
    body = b"".join(frame(headers, {"p": "x", "bytes": b64encode(e).decode()}) for e in events)
    assert decode("anthropic/bedrock", body)["text"] == "Hello"


def test_the_usage_after_the_content_stands_for_a_missing_finish_reason():
    usage = {"usage": {"prompt_tokens": 1}}
    assert decode(CHAT, stream(CHAT, chunk(content="Hi"), usage, "[DONE]"))["text"] == "Hi"
    running = chunk(content="Hi") | usage
    assert decode(CHAT, stream(CHAT, running, "[DONE]"))["failure"] == "transient"


def test_an_item_that_only_the_last_event_has_is_not_lost():
    said = {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}
    called = {"type": "function_call", "call_id": "a", "name": "f", "arguments": "{}"}
    last = {"type": "response.completed", "response": {"output": [said, called]}}
    got = decode("openai", stream("openai", saying("openai", "H")[0], last))
    assert (got["deltas"]["text"], got["calls"]) == ("Hi", [("a", "f", "{}")])


def test_two_replies_in_one_stream_are_not_joined():
    events = saying("anthropic", "Hello")
    assert decode("anthropic", stream("anthropic", *events[:4], *events))["code"] == "bad_stream"


def test_a_signature_on_a_part_of_its_own_joins_the_text():
    parts = [{"thought": True}, {"text": "Hi"}, {"thoughtSignature": "s"}]
    got = decode("gemini", stream("gemini", candidate(*parts, finishReason="STOP")))
    data = {"provider": "p", "data_json": '{"thoughtSignature":"s"}'}
    assert got["message"]["parts"] == [{"text": "Hi", "provider_data": data}]


def test_streamed_reasoning_details_are_joined():
    def detail(**fields):
        return chunk(reasoning_details=[{"type": "reasoning.text", "index": 0} | fields])

    secret = {"type": "reasoning.encrypted", "data": "x"}
    events = [detail(text="a", signature=""), detail(text="b"), detail(signature="s")]
    got = decode(CHAT, chat(*events, chunk(reasoning_details=[secret], content="Hi")))
    assert json.loads(got["message"]["parts"][0]["provider_data"]["data_json"]) == {
        "reasoning_details": [
            {"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"},
            secret,
        ]
    }


def test_errors_that_are_really_replies():
    error = {"error": {"code": "tool_use_failed", "message": "Bad", "failed_generation": "<x>"}}
    in_stream = decode(CHAT, b"event: error\n" + stream(CHAT, error))
    for got in (in_stream, decode(CHAT, json.dumps(error), status=400)):
        assert (got["stop"], got["explanation"]) == ("malformed_call", "Bad")
    filtered = json.dumps({"error": {"code": "content_filter", "message": "Filtered"}})
    assert decode(CHAT, filtered, status=400)["stop"] == "refusal"


@pytest.mark.parametrize(
    "reason, stop",
    [
        ("pause_turn", "paused"),
        ("refusal", "refusal"),
        ("model_context_window_exceeded", "truncated"),
        ("schema_enforcement_failed", None),
    ],
)
def test_claudes_stop_reasons_and_cumulative_usage(reason, stop):
    got = decode("anthropic", stream("anthropic", *claude(stop=reason)))
    assert (got.get("stop"), got["tokens"]) == (stop, (25, 9, 20, 0, 0))
    assert stop or got["failure"] == "transient"


def test_a_call_that_was_never_closed_does_not_become_one_without_arguments():
    start = {"type": "tool_use", "id": "t", "name": "f", "input": {}}
    body = stream("anthropic", *claude(*block(0, start, closed=False), stop="tool_use"))
    assert decode("anthropic", body)["failure"] == "transient"
    added = {"type": "response.output_item.added", "item": {"type": "function_call", "name": "f"}}
    assert decode("openai", stream("openai", added, *saying("openai")))["failure"] == "transient"


@pytest.mark.parametrize(
    "type, failure",
    [
        ("throttlingException", "transient"),
        ("modelStreamErrorException", "transient"),
        ("validationException", "permanent"),
    ],
)
def test_bedrocks_exception_and_error_frames(type, failure):
    exception = frame({":message-type": "exception", ":exception-type": type}, {"message": "No"})
    error = frame({":message-type": "error", ":error-code": type, ":error-message": "No"}, {})
    for got in decode_each("anthropic/bedrock", [exception, error]):
        assert (got["failure"], got["code"], got["error"]) == (failure, type, "No")


def test_a_bedrock_frame_with_a_flipped_bit_fails():
    kind = "anthropic/bedrock"
    body = bytearray(stream(kind, *saying(kind, "Hello")))
    body[-20] ^= 1
    assert decode(kind, bytes(body))["code"] == "bad_stream"


@pytest.mark.parametrize(
    "event, stop",
    [
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "refusal"),
        (candidate(finishReason="MALFORMED_FUNCTION_CALL"), "malformed_call"),
        (candidate({"text": "{"}, finishReason="CONTINUATION"), "truncated"),
        (candidate(finishReason="RECITATION"), "refusal"),
    ],
)
def test_geminis_bad_ends(event, stop):
    assert decode("gemini", stream("gemini", event))["stop"] == stop


def test_gemini_may_fail_or_be_cut_after_a_finish_reason():
    body = stream("gemini", *saying("gemini", "Hello"))
    error = json.dumps({"error": {"code": 503, "message": "Busy"}}, indent=2).encode()
    assert decode("gemini", body + error)["error"] == "Busy"
    assert (
        decode("gemini", body + stream("gemini", candidate({"text": "a"})))["code"] == "cut_stream"
    )


@pytest.mark.parametrize(
    "reason, stop", [("max_messages", "truncated"), ("content_filter", "refusal")]
)
def test_an_incomplete_response_says_why(reason, stop):
    body = {"status": "incomplete", "incomplete_details": {"reason": reason}, "output": []}
    got = decode("openai", json.dumps(body))
    assert (got["stop"], got["raw_stop"]) == (stop, reason)
