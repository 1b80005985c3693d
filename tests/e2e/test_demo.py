"""scripts/demo, and with it examples/support."""

import json
import os
import subprocess

import pytest

from tests.support import API_KEY, BUILD, ROOT, answer, call, reply

# The first run installs the demo's Python packages.
pytestmark = pytest.mark.timeout(900)


def demo(*args, env=None):
    # The script may need the user's own settings to install things, but gets none of their keys.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENAI_")}
    env = inherited | {"TENON_BUILD": str(BUILD), "no_proxy": "127.0.0.1"} | (env or {})
    return subprocess.run([ROOT / "scripts/demo", *args], env=env, capture_output=True, text=True)


def validated_answer(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.partition("Validated answer:")[2])


def test_the_demo_shows_tool_calls_one_repair_and_the_answer():
    done = demo()

    assert validated_answer(done)["actionsTaken"] == ["Refunded inv_2207"]
    assert "scripted provider" in done.stdout
    assert done.stdout.count("call: ") == 3
    assert 'issue_refund {"refunded_cents"' in done.stdout
    assert done.stdout.count("repair: ") == 1


def test_the_demo_takes_a_real_provider_and_model(new_model):
    model = new_model("openai")
    expected = {"answer": "No such invoice.", "actionsTaken": [], "needsHuman": True}
    refund = call("issue_refund", {"invoice": "inv_9", "reason": "error"})
    model.script(reply(refund), answer(expected))
    env = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": API_KEY}

    done = demo("--provider", "openai", "--model", "gpt-5&'x", "--prompt", "Refund it.", env=env)

    assert validated_answer(done) == expected
    assert (model.requests[0].model, model.requests[0].last_text) == ("gpt-5&'x", "Refund it.")
    assert "no paid invoice inv_9" in model.requests[1].last_text


def test_the_demo_wants_a_model_with_a_provider():
    done = demo("--provider", "scripted")

    assert done.returncode == 2
    assert "--model" in done.stderr
