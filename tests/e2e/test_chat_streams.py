"""The odd streams that Chat Completions servers send."""

import itertools

import pytest

from tests.support import PATIENCE, Raw, answer, obj, reply
from tests.support.providers.chat import DONE, chunk
from tests.support.providers.script import sse

TEXT = "é倉📦"
ONCE = {"max_attempts": 1}


def fragment(arguments, **fields):
    function = {"arguments": arguments} | ({"name": fields.pop("name")} if "name" in fields else {})
    return chunk({"tool_calls": [fields | {"function": function}]})


def calls(*fragments):
    return Raw([*fragments, chunk({}, "tool_calls"), DONE])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_is_the_same_wherever_its_bytes_are_split(model, agent, newline):
    stream = chunk({"content": TEXT}, "stop", newline) + sse("[DONE]", newline=newline)
    start = stream.index(TEXT.encode())
    cuts = [*range(start, start + 10), *range(len(stream) - 22, len(stream))]
    daemon = agent()

    for pieces in [[bytes([byte]) for byte in stream], *([stream[:i], stream[i:]] for i in cuts)]:
        model.script(Raw(pieces))
        run = daemon.stream()
        assert run.text == run.response.text == TEXT


def test_a_surrogate_pair_split_between_deltas_is_one_character(model, tools, agent):
    def escaped(event):
        return event.replace(b"HIGH", rb"\ud83d").replace(b"LOW", rb"\udce6")

    tools.add("label", schema=obj(text="string"))
    first = fragment('{"text":"HIGH', index=0, id="a", name="label")
    model.script(
        calls(escaped(first), escaped(fragment('LOW"}', index=0))),
        Raw(
            [escaped(chunk({"content": "aHIGH"})), escaped(chunk({"content": "LOW"}, "stop")), DONE]
        ),
    )

    run = agent().stream()

    assert run.text == run.response.text == "a📦"
    assert tools.arguments("label") == [{"text": "📦"}]


@pytest.mark.parametrize(
    ("first", "second", "later"),
    [
        ({"index": 0, "id": "a"}, {"index": 0, "id": "b"}, [{"index": 0}] * 2),
        ({"index": 1, "id": "a"}, {"index": 2, "id": "b"}, [{"index": 1}, {"index": 2}]),
        ({"id": "a"}, {"id": "b"}, [{}, {}]),
        (
            {"index": 0, "id": "a"},
            {"index": 1, "id": "b"},
            [{"index": 0, "id": "", "name": ""}, {"index": 1, "id": "", "name": ""}],
        ),
        ({"index": 0, "id": ""}, {"index": 1, "id": ""}, [{"index": 0}, {"index": 1}]),
        ({"index": 0, "id": "a"}, {"index": 1, "id": "a"}, [{"index": 0}, {"index": 1}]),
    ],
    ids=["one index", "first index 1", "no index", "blank later ids", "no ids", "one id"],
)
def test_calls_stay_distinct_within_and_across_turns(model, tools, agent, first, second, later):
    tools.add("stock", lambda sku: sku, obj(sku="string"))

    def turn(a, b):
        return calls(
            fragment('{"sku":', name="stock", **first),
            fragment(f'"{a}"}}', **later[0]),
            fragment('{"sku":', name="stock", **second),
            fragment(f'"{b}"}}', **later[1]),
        )

    model.script(turn("A", "B"), turn("C", "D"), reply("Done."))

    run = agent().stream()

    assert len({call.id for call in run.of("tool_call")}) == 4
    results = {result.id: result.text for result in model.requests[2].results}
    pairs = [(call.arguments, results[call.id]) for call in model.requests[2].calls]
    assert pairs == [(f'{{"sku":"{sku}"}}', sku) for sku in "ABCD"]


@pytest.mark.parametrize(
    "silent",
    [Raw([], "stall"), reply("Half an", ending="stall")],
    ids=["after the headers", "after some text"],
)
def test_silence_times_out(model, agent, silent):
    model.script(silent)
    daemon = agent(timeouts={"first_token": "0.5s", "idle": "0.2s"}, transport_retries=ONCE)

    assert daemon.run().failed("PROVIDER", "UNAVAILABLE").provider.retryable


def test_comments_do_not_keep_a_silent_stream_alive(model, agent):
    def comments(request):
        while not request.hung_up.wait(0.02):
            yield b": PROCESSING\n\n"

    model.script(lambda request: Raw(comments(request)))
    daemon = agent(timeouts={"first_token": "0.3s", "idle": "0.3s"}, transport_retries=ONCE)

    daemon.run().failed("PROVIDER", "UNAVAILABLE")


def test_the_end_marker_ends_a_reply_on_an_open_socket(model, agent):
    model.script(answer({"qty": 1}, ending="linger"))
    daemon = agent(output_schema=obj(qty="integer"), timeouts={"idle": "9m"})

    assert daemon.run().output == {"qty": 1}


def test_endless_white_space_is_stopped(model, agent):
    spaces = itertools.repeat(chunk({"content": " " * 4096}))
    model.script(Raw(itertools.chain([chunk({"content": '{"qty":'})], spaces)))

    run = agent(output_schema=obj(qty="integer"), transport_retries=ONCE).run()

    assert run.error and run.code.name != "DEADLINE_EXCEEDED"
    assert model.requests[0].hung_up.wait(PATIENCE)


def test_an_error_inside_the_stream_of_a_repair_does_not_leak_the_answer(model, agent):
    model.script(reply('{"n":"MARKER"}'), Raw([sse({"error": {"message": "Bad content: MARKER"}})]))
    daemon = agent(
        output_schema=obj(n="integer"), retries={}, transport_retries={"max_attempts": 1}
    )

    run = daemon.stream()

    assert run.error.HasField("provider") and not run.mentions("MARKER")
