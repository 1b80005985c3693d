"""Every output mode against llama.cpp and a real, very small model. Run `scripts/test live`.

The model is often wrong. What must hold is that a run ends in a valid value or a typed error.
"""

import collections
import os
import re
import subprocess
import threading
from pathlib import Path

import jsonschema
import pytest

from tests.live.tasks import TASKS, TOOLS
from tests.support import pb

# Failures that are the model's or the server's doing.
EXPECTED_ERRORS = {pb.ERROR_KIND_STRUCTURED_OUTPUT, pb.ERROR_KIND_MAX_TURNS, pb.ERROR_KIND_PROVIDER}


@pytest.fixture(scope="module")
def llama_url():
    command = ["llama-server", "--model", os.environ["TENON_LIVE_MODEL"]]
    command += ["--host", "127.0.0.1", "--port", "0", "--threads", "1", "--parallel", "1"]
    command += ["--jinja", "--chat-template-file", Path(__file__).with_name("chat_template.jinja")]
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace")
    try:
        log = ""
        while not (ready := re.search(r"is listening on (http://\S+)", log)):
            line = server.stderr.readline()
            assert line, f"llama-server ended:\n{log}"
            log += line
        threading.Thread(target=server.stderr.read, daemon=True).start()
        yield f"{ready[1]}/v1"
    finally:
        server.kill()
        server.wait()


def agent_for(task, mode, tools):
    return {
        "provider": "local",
        "model": "smollm2",
        "instructions": "Answer briefly, in JSON.",
        "output_schema": task.schema,
        "output_mode": mode,
        "max_turns": 3,
        "retries": {"max_attempts": 3},
        "settings": {"temperature": 0, "max_output_tokens": 56},
        "tools": [tools.source | {"allow": [task.tool]}] if task.tool else [],
    }


def judge(task, run):
    """Checks how a run ended, and returns the counters that it adds to."""
    if run.error:
        assert run.error.kind in EXPECTED_ERRORS, f"{task.prompt}: {run.error}"
        name = pb.ErrorKind.Name(run.error.kind).removeprefix("ERROR_KIND_")
        if run.error.HasField("structured_output"):
            name += " " + pb.OutputPhase.Name(run.error.structured_output.phase).split("_")[-1]
        return [f"error: {name.lower()}"]
    validator = jsonschema.Draft202012Validator
    validator(task.schema, format_checker=validator.FORMAT_CHECKER).validate(run.output)
    # At temperature 0, the first attempt is what an agent without `retries` would get.
    return ["valid within three attempts"] + ["valid at once"] * (run.response.attempts == 1)


@pytest.mark.timeout(3600)
@pytest.mark.parametrize("mode", ["native", "tool", "final_turn", "prompted"])
def test_every_run_ends_in_a_valid_value_or_a_typed_error(mode, llama_url, serve, tools, capsys):
    for name, (function, schema) in TOOLS.items():
        tools.add(name, function, schema)
    agents = {f"task{i}": agent_for(task, mode, tools) for i, task in enumerate(TASKS)}
    provider = {"kind": "llama.cpp", "base_url": llama_url}
    if mode == "native":  # Otherwise it is refused beside tools. The counts below show why.
        provider["models"] = [{"native_output_with_tools": True}]
    daemon = serve({"providers": {"local": provider}, "agents": agents})

    counts = collections.Counter()
    for agent_id, task in zip(agents, TASKS, strict=True):
        run = daemon.stream(task.prompt, agent_id=agent_id, messages=task.history, timeout=600)
        counts.update(judge(task, run))
        counts.update(["runs that changed mode"] * bool(run.of("mode_changed")))
        print(task.prompt, run.error.message if run.error else run.response.output_json)

    with capsys.disabled():
        print(f"\n{mode}: {len(TASKS)} runs, {len(tools.calls)} tool calls")
        for name, count in sorted(counts.items(), reverse=True):
            print(f"  {count:3} {name}")
    if mode in ("native", "final_turn"):  # The server enforces the schema in these.
        assert counts["valid at once"] > len(TASKS) / 2
