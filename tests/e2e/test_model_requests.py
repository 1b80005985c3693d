"""What goes to a model besides the conversation, and which model gets it."""

import itertools
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from tests.support import (
    API_KEY,
    PROTOCOLS,
    Gate,
    Reasoning,
    Run,
    answer,
    call,
    obj,
    overloaded,
    reply,
)

every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
SIGNING = ["openai", "anthropic", "gemini"]


@pytest.mark.parametrize(
    ("protocol", "second"), [*itertools.permutations(SIGNING, 2), ("anthropic", "anthropic")]
)
def test_a_fallback_goes_on_with_its_own_schema_and_no_foreign_state(
    model, new_model, tools, serve, second
):
    backup = new_model(second)
    tools.add("stock", lambda: 3)
    model.script(reply(Reasoning("Look.", "Rmlyc3RWZW5kb3I="), call("stock")))
    model.always(overloaded())
    backup.script(answer({"left": 3} | ({"note": None} if second == "openai" else {})))
    config = model.config(
        output_schema=obj(["note"], left="integer", note="string"),
        tools=[tools.source],
        settings={"headers": {"x-first-only": "1"}},
        fallbacks=[{"provider": "backup", "model": backup.model}],
    )
    config["providers"]["backup"] = backup.provider()

    run = serve(config).stream()

    assert run.output == {"left": 3}
    assert run.of("model_changed")[0].provider == run.response.provider == "backup"
    assert (len(model.requests), len(tools.calls)) == (4, 1)
    (request,) = backup.requests
    assert ("note" in request.schema["required"]) == (second == "openai")
    assert "3" in request.results[0].text
    assert "Rmlyc3RWZW5kb3I" not in request.raw and "x-first-only" not in request.headers


@every_protocol
def test_images_and_pdfs_reach_the_model_byte_for_byte(model, agent):
    files = [("image/png", b"\x89PNG\r\n\x1a\n" + bytes(range(256))), ("application/pdf", b"%PDF-")]
    model.script(answer({"total": 7}))

    run = agent(output_schema=obj(total="integer")).run(
        "Add it up.", attachments=[{"media_type": kind, "data": data} for kind, data in files]
    )

    assert run.output == {"total": 7}
    assert model.requests[0].turns[0].media == files
    assert model.requests[0].last_text == "Add it up."


@every_protocol
def test_reasoning_is_live_and_apart_from_the_text(model, agent):
    gate = Gate(0.5)
    thought = "Six sevens make forty-two. " * 5
    model.script(reply(Reasoning(thought), "42", gate=gate))

    run = agent().stream(on_event=lambda event: event.HasField("reasoning_delta") and gate.open())

    assert "".join(delta.text for delta in run.of("reasoning_delta")) == thought
    assert run.text == run.response.text == "42"


@every_protocol
def test_settings_reach_the_request(model, tools, agent):
    tools.add("stock")
    tools.add("price")
    model.script(reply(call("stock")), reply("Done."))
    settings = {"temperature": 0, "max_output_tokens": 2000, "tool_choice": "stock"}
    settings["headers"] = {"x-agent": "a"}
    abilities = {"forced_tool": True, "temperature": True}

    agent({"headers": {"x-provider": "p"}, "models": [abilities]}, settings=settings).run()

    first, second = model.requests
    assert (first.temperature, first.max_tokens) == (0, 2000)
    assert (first.headers["x-agent"], first.headers["x-provider"]) == ("a", "p")
    # Some compatible servers ignore a named choice, so they get that tool alone and must use it.
    assert first.tool_choice == "stock" or (first.tool_choice, *first.tools) == (
        "required",
        "stock",
    )
    assert (second.tool_choice, *second.tools) == ("auto", "stock", "price")


@pytest.mark.parametrize(
    ("kind", "name"),
    [("openai/chat", None), ("openai", None), ("anthropic", "claude-opus-4-7"), ("gemini", None)],
)
def test_reasoning_effort_reaches_the_request(new_model, serve, kind, name):
    model = new_model(kind, name)
    model.script(reply("Done."))

    serve(model.config(settings={"reasoning_effort": "low"})).run()

    assert model.requests[0].effort == "low"


@pytest.mark.parametrize("protocol", ["gemini"])
def test_options_are_merged_into_the_request(model, agent):
    model.script(reply("Done."))

    agent(settings={"max_output_tokens": 9, "options": {"generationConfig": {"seed": 7}}}).run()

    config = model.requests[0].body["generationConfig"]
    assert (config["seed"], config["maxOutputTokens"]) == (7, 9)


def test_a_busy_provider_queues_requests_up_to_a_bound(model, agent):
    gate = Gate()
    model.always(reply("Done.", gate=gate))
    daemon = agent({"max_concurrency": 1, "max_queue": 1}, transport_retries={"max_attempts": 1})
    first = daemon.start()
    model.requests.wait_for(1)

    # One of these takes the place in the queue, and the other is refused.
    with ThreadPoolExecutor() as pool:
        runs = as_completed([pool.submit(daemon.run), pool.submit(daemon.run)])
        try:
            next(runs).result().failed("OVERLOADED", "RESOURCE_EXHAUSTED")
            assert len(model.requests) == 1
        finally:
            gate.open()
        assert next(runs).result().response.text == Run.of_stream(first).response.text == "Done."


@every_protocol
def test_logged_requests_are_exact_but_for_their_secrets(model, agent):
    model.script(reply("Done."))
    daemon = agent({"log_requests": True, "headers": {"x-gateway-token": "GATEWAY-SECRET"}})

    daemon.run("A private question.")
    daemon.stop()

    assert model.requests[0].raw in daemon.log
    assert API_KEY not in daemon.log and "GATEWAY-SECRET" not in daemon.log


def test_requests_are_not_logged_by_default(model, agent):
    model.script(reply("A private answer."))
    daemon = agent()

    daemon.run("A private question.")
    daemon.stop()

    assert "private" not in daemon.log
