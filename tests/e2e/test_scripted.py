"""The provider that plays replies from a file."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import array, obj, write_config


@pytest.fixture
def config(tmp_path):
    def write(script, **agent_fields):
        (tmp_path / "replies.yaml").write_text(script)
        return {
            "providers": {"demo": {"kind": "scripted", "script": "replies.yaml"}},
            "agents": {"main": {"provider": "demo", "model": "any"} | agent_fields},
        }

    return write


def test_every_run_plays_the_whole_script_by_itself(serve, config, tools):
    tools.add("depot.stock", lambda sku: {"left": 3}, obj(sku="string"))
    script = """
    - text: Let me look.
      tool_calls: [{name: depot.stock, arguments: {sku: K7}}]
      usage: {input_tokens: 10, output_tokens: 5}
    - error: {status: 429, message: Slow down, retry_after: 1ms}
    - json: [three]
      delay: 5ms
    - {text: "[3", stop: truncated}
    - json: [3]
    """
    fields = {"tools": [tools.source], "output_schema": array("integer"), "retries": {}}
    daemon = serve(config(script, **fields))

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(daemon.stream, ["a", "b", "c"]))

    for run in runs:
        assert run.output == [3]
        assert [retry.reason for retry in run.of("transport_retry")] == ["Slow down"]
        assert (run.response.usage.requests, run.response.usage.input_tokens) == (5, 10)
    assert tools.arguments("depot.stock") == [{"sku": "K7"}] * 3


def test_text_and_reasoning_come_in_small_deltas(serve, config):
    text = "é倉📦 " * 20
    run = serve(config(f"- {{reasoning: Thinking it over., text: '{text}'}}")).stream()

    assert run.text == text and len(run.of("text_delta")) > 1
    assert "".join(delta.text for delta in run.of("reasoning_delta")) == "Thinking it over."


def test_a_refusal_and_the_end_of_the_script_are_typed_errors(serve, config):
    refused = serve(config("- {stop: refusal, text: Declined.}")).run()
    assert refused.error.refusal.text == "Declined."

    ended = serve(config("- Not JSON.", output_schema=obj(a="string"), retries={})).run()
    assert ended.error.provider.code == "script_ended"


@pytest.mark.parametrize(
    "script, words",
    [
        ("- text: a\n- txet: b", 'replies.yaml:2:3: unknown key "txet" (did you mean "text"?)'),
        ("text: a", "a list of one or more replies"),
        ("- {text: a, json: 1}", "not both"),
        ("- text: {a: 1}", "under `json`"),
        ("- {text: a, delay: 5}", "such as 200ms"),
        ("- tool_calls: [{arguments: {}}]", "needs a `name`"),
    ],
)
def test_a_mistake_in_the_script_is_named(cli, config, tmp_path, script, words):
    done = cli("check", "-c", write_config(config(script), tmp_path))

    assert done.returncode == 2 and words in done.stderr
