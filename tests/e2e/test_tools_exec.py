"""`exec` tools: programs that read their arguments and print their result."""

import json
import os
from pathlib import Path

import pytest

from tests.e2e.tools import eventually, use, value
from tests.support import API_KEY, call, obj, reply, write_config

TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


@pytest.fixture
def script(agent, tmp_path):
    """script(text, **fields) starts a daemon whose tool `job` is that shell script."""

    def start(text, **fields):
        (tmp_path / "job").write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / "job").chmod(0o755)
        return agent(tools=[{"exec": "./job", "name": "job"} | fields])

    return start


def is_gone(pid):
    """A zombie counts as gone only if it is an orphan, which the daemon cannot reap."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[:2]
    except (FileNotFoundError, ProcessLookupError):
        return True
    return state == "Z" and parent == "1"


def pids_in(path):
    return eventually(lambda: path.exists() and path.read_text().split())


def test_arguments_arrive_as_data_with_every_digit(script, model, tmp_path):
    daemon = script("cat", input_schema=obj(text="string", id="integer"))
    arguments = '{"text":"$(touch made); `touch made` é","id":9007199254740993}'

    assert use(daemon, model, "job", arguments).result_json == arguments
    assert not (tmp_path / "made").exists()


def test_output_is_json_if_it_parses_and_otherwise_text(script, model, tmp_path):
    daemon = script("cat output")
    for output, expected in [
        (b'{\n  "left": 3\n}\n', {"left": 3}),
        (b'\xef\xbb\xbf{"left":3}\r\n', {"left": 3}),
        (b"two\nlines\n", "two\nlines"),
        (b'{"cut":', '{"cut":'),
        (b"bad \xff byte", "bad \ufffd byte"),
        (b"", ""),
    ]:
        (tmp_path / "output").write_bytes(output)
        assert value(use(daemon, model, "job")) == expected


def test_output_from_a_program_s_own_child_is_waited_for(script, model):
    assert value(use(script("(sleep 0.2; echo late) &"), model, "job")) == "late"


def test_a_failure_gives_the_status_and_the_end_of_standard_error(script, model):
    daemon = script("echo partial; seq 100000 >&2; echo no such invoice >&2; exit 3")

    error = use(daemon, model, "job").error

    assert error.startswith("the program exited with status 3: ")
    assert error.endswith("no such invoice")
    assert len(error) < 2200


def test_a_signal_is_named(script, model):
    assert "killed by signal 15" in use(script("kill $$"), model, "job").error


def test_a_program_that_is_not_on_the_path_is_an_error_for_the_model(agent, model):
    daemon = agent(tools=[{"exec": "no-such-program", "name": "job"}])
    assert "cannot run no-such-program: No such file" in use(daemon, model, "job").error


def test_a_program_gets_the_context_and_none_of_the_daemon_s_secrets(serve, model):
    tool = {"exec": "env", "name": "job", "env": {"MODE": "test"}, "pass_env": ["WANTED"]}
    daemon = serve(model.config(tools=[tool]), env={"WANTED": "yes", "DB_PASSWORD": "hunter2"})

    text = value(
        use(daemon, model, "job", context={"tenant": 'a"b'}, metadata=[("traceparent", TRACE)])
    )

    env = dict(line.split("=", 1) for line in text.splitlines())
    assert json.loads(env.pop("TENON_CONTEXT")) == {"tenant": 'a"b'}
    assert env.pop("TENON_IDEMPOTENCY_KEY")
    assert env.pop("TRACEPARENT").startswith(TRACE[:35])
    assert env.pop("HOME")
    assert env == {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "MODE": "test",
        "WANTED": "yes",
        "TENON_TOOL": "job",
    }
    assert API_KEY not in text


def test_a_program_inherits_no_descriptor_and_no_signal_setting(script, model):
    daemon = script("grep -E 'SigBlk|SigIgn' /proc/self/status | cut -f2; ls /proc/self/fd")
    blocked, ignored, *descriptors = value(use(daemon, model, "job")).split()
    # The C library keeps two signals above these for itself.
    assert (int(blocked, 16), int(ignored, 16) & 0x7FFFFFFF) == (0, 0)
    assert descriptors == ["0", "1", "2", "3"]  # 3 is the folder that ls is reading.


@pytest.mark.parametrize(("text", "echoes"), [("cat", True), ("exit 0", False)])
def test_five_megabytes_go_in_whether_or_not_they_are_read(script, model, text, echoes):
    daemon = script(text, input_schema=obj(text="string"))
    arguments = {"text": "x" * (5 << 20)}
    model.script(reply(call("job", arguments), delta=1 << 20), reply("Done."))

    assert value(daemon.stream().of("tool_result")[0]) == (arguments if echoes else "")


def test_endless_output_is_stopped_at_a_limit(script, model):
    assert "more than 67108864 bytes" in use(script("exec yes"), model, "job").error


def test_cancelling_the_run_kills_and_reaps_the_whole_group(script, model, tmp_path):
    daemon = script("sleep 600 & echo $$ $! > pids; wait")
    model.script(reply(call("job")))
    stream = daemon.start()
    pids = pids_in(tmp_path / "pids")

    stream.cancel()

    eventually(lambda: all(map(is_gone, pids)))


def test_a_time_out_goes_to_the_model(script, model):
    assert "time" in use(script("sleep 600", timeout="0.1s"), model, "job").error


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"exec": "./missing", "name": "job"}, "cannot run ./missing"),
        ({"exec": "true"}, "needs a `name`"),
        ({"exec": "true", "name": "job", "allow": ["job"]}, "`allow` does not apply"),
        ({"grpc": "http://127.0.0.1:1"}, "write HOST:PORT"),
        ({"grpc": "unix:t.sock", "methods": [{"method": "Find"}]}, "package.Service/Method"),
        ({"grpc": "unix:t.sock", "token_env": "UNSET"}, "UNSET is not set"),
        ({"grpc": "unix:t.sock", "headers": {"a b": "c"}}, "not a valid metadata key"),
        ({"grpc": "unix:t.sock", "forward_metadata": ["te"]}, "is set by Tenon"),
        ({"grpc": "unix:t.sock", "tls": {"ca_file": "tenon.yaml"}}, "not a PEM file"),
        ({"mcp": {"url": "127.0.0.1:1"}}, "http:// or https://"),
    ],
)
def test_check_explains_a_bad_source(cli, model, tmp_path, source, message):
    done = cli("check", "-c", write_config(model.config(tools=[source]), tmp_path))
    assert done.returncode == 2
    assert message in done.stdout + done.stderr
