"""The commands of the `tenon` program."""

import base64
import contextlib
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support import (
    PATIENCE,
    TENON,
    Gate,
    HttpError,
    answer,
    call,
    clean_env,
    obj,
    reply,
    write_config,
)


@pytest.fixture(params=["in-process", "connected"])
def target(request, model, serve, tmp_path):
    """target(**agent_fields) gives the start of a `run` command, for each place a run can be."""

    def arguments(**fields):
        if request.param == "connected":
            return ["run", "--connect", serve(model.config(**fields)).address]
        return ["run", "-c", write_config(model.config(**fields), tmp_path)]

    return arguments


@pytest.fixture
def start(cleanup, tmp_path):
    """start(*args, **streams) starts `tenon` without waiting for it."""

    def popen(*args, before=(), **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [*before, TENON, *args]
        process = subprocess.Popen(command, env=clean_env(tmp_path), text=True, **streams)
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        return process

    return popen


def test_run_prints_only_the_validated_value(cli, model, target):
    model.script(answer({"n": "REJECTED"}), answer('{"n": 18446744073709551617}'))
    done = cli(*target(output_schema=obj(n="integer"), retries={}), "main", "-p", "Count.")
    assert (done.returncode, done.stdout, done.stderr) == (0, '{"n":18446744073709551617}\n', "")


def test_run_never_prints_withdrawn_text(cli, model, target):
    model.script(reply("Half a thought", ending="cut"), reply("Whole."))
    assert cli(*target(), "-p", "Hi.").stdout == "Whole.\n"


def test_events_are_lines_of_json(cli, model, tools, target):
    tools.add("stock")
    model.script(reply(call("stock")), answer({"left": 3}))
    run = target(tools=[tools.source], output_schema=obj(left="integer"), output_mode="native")

    done = cli(*run, "--events", "--stream-parts", "--context", "tenant=a=b", "main", "-p", "Hi.")

    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert [int(event["sequence"]) for event in events] == list(range(1, len(events) + 1))
    assert [event["toolCall"]["name"] for event in events if "toolCall" in event] == ["stock"]
    assert {"pointer": "/left", "valueJson": "3"} in [event.get("part") for event in events]
    assert events[-1]["response"]["outputJson"] == '{"left":3}'
    assert dict(tools.calls[0].context) == {"tenant": "a=b"}


def test_events_show_a_protobuf_answer(cli, model, target, tmp_path):
    (tmp_path / "a.proto").write_text('syntax = "proto3"; message Count { int32 n = 1; }')
    model.script(answer({"n": 2}))
    run = target(output_schema={"protobuf": {"message": "Count", "proto": "a.proto"}})
    last = cli(*run, "--events", "-p", "Hi.").stdout.splitlines()[-1]
    assert json.loads(last)["response"]["outputJson"] == '{"n":2}'


def test_the_prompt_and_attachments_come_from_files(cli, model, target, tmp_path):
    image = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    (tmp_path / "misnamed.jpg").write_bytes(image)
    model.script(reply("A chart."))

    done = cli(*target(), "-p", "-", "--attach", "misnamed.jpg", stdin="\ufeffQu'est-ce ?")

    assert done.stdout == "A chart.\n", done.stderr
    assert '"Qu\'est-ce ?"' in model.requests[0].raw
    assert f"data:image/png;base64,{base64.b64encode(image).decode()}" in model.requests[0].raw


def test_a_failed_run_exits_with_1(cli, model, target):
    model.script(answer({"n": "REJECTED"}), HttpError(400, "No such model."))
    run = [*target(output_schema=obj(n="integer")), "-p", "Hi."]

    invalid, refused = cli(*run), cli(*run, "--events")

    assert (invalid.returncode, invalid.stdout) == (1, "")
    assert "/n: " in invalid.stderr and "REJECTED" not in invalid.stderr
    assert refused.returncode == 1 and "No such model." in refused.stderr
    assert json.loads(refused.stdout.splitlines()[-1])["error"]["kind"] == "ERROR_KIND_PROVIDER"


def test_a_bad_request_exits_with_2(cli, target):
    run = target()
    unknown, empty = cli(*run, "mian", "-p", "Hi."), cli(*run, "-p", "")
    assert (unknown.returncode, empty.returncode) == (2, 2)
    assert "mian" in unknown.stderr and "prompt" in empty.stderr


def test_the_timeout_ends_a_run(cli, model, target):
    model.always(reply("Late.", gate=Gate()))
    done = cli(*target(), "-p", "Hi.", "--timeout", "200ms")
    assert done.returncode == 1 and done.stderr.startswith("tenon: deadline: ")


def test_an_interrupt_cancels_the_run(start, model, target):
    model.script(reply("Never.", gate=Gate()))
    process = start(*target(), "-p", "Hi.", "--events")
    request = model.requests.wait_for(1)

    process.send_signal(signal.SIGINT)

    output, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1
    assert json.loads(output.splitlines()[-1])["error"]["kind"] == "ERROR_KIND_CANCELLED"
    assert request.hung_up.wait(PATIENCE)


def test_an_answer_that_cannot_be_written_is_a_failure(start, model, target):
    model.script(reply("Lost."))
    with open("/dev/full", "w") as full:
        process = start(*target(), "-p", "Hi.", stdout=full)
    assert process.wait(PATIENCE) == 1
    assert "cannot write to standard output" in process.stderr.read()


def test_a_terminal_shows_progress_and_obeys_no_model(start, model, tools, target):
    escapes = "\x1b]0;title\x07\x9b2J"
    tools.add("stock", lambda: escapes)
    model.script(reply(escapes, call("stock")), reply(f"Three{escapes}"))
    ours, theirs = pty.openpty()
    process = start(*target(tools=[tools.source]), "-p", "Hi.", stdout=theirs, stderr=theirs)
    os.close(theirs)

    screen = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(4096):
            screen += chunk

    assert process.wait(PATIENCE) == 0
    text = re.sub(r"\x1b\[(K|0m|2m|33m)", "", screen.decode())
    assert "turn 2" in text and "-> stock {}" in text
    assert text.endswith("Three\\u001b]0;title\\u0007\\u009b2J\r\n")
    assert not set(text) & set("\x1b\x07\x9b")


def test_an_absent_daemon_is_named(cli, tmp_path):
    done = cli("run", "--connect", "unix:absent.sock", "-p", "Hi.")
    assert done.returncode == 1
    assert "cannot reach a daemon at unix:absent.sock" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("", "Examples:"),
        ("schema", "validate"),
        ("sevre -c x", 'did you mean "serve"'),
        ("run --confg x -p Hi", 'did you mean "--config"'),
        ("run -p Hi", "-c FILE or --connect ADDR is required"),
        ("run -c x --connect y -p Hi", "excludes"),
        ("run -c x", "--prompt is required"),
        ("run -c x -p Hi --timeout 5", "with its unit"),
        ("run -c x -p Hi --context tenant", "KEY=VALUE"),
        ("run -c x -p Hi --context a=1 --context a=2", "sets a twice"),
        ("run -c x -p Hi --attach /dev/null", "not a PNG"),
        ("run -c x -p caf\udce9", "not UTF-8"),
        ("schema adapt x --provider opnai", "openai"),
    ],
)
def test_bad_usage_exits_with_2(cli, arguments, advice):
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr


@pytest.mark.parametrize("command", ["", "serve", "run", "check", "schema", "schema validate"])
def test_help_has_examples(cli, command):
    done = cli(*command.split(), "--help")
    assert done.returncode == 0
    assert f"  tenon {command}" in done.stdout.partition("Examples:\n")[2]


def test_the_version_is_printed(cli):
    assert re.fullmatch(r"tenon \d+\.\d+\.\d+\n", cli("--version").stdout)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serve_listens_beside_its_config_until_it_is_stopped(start, model, tmp_path_factory, stop):
    folder = tmp_path_factory.mktemp("s")
    config = write_config(model.config() | {"listen": "unix:t.sock"}, folder)
    process = start("serve", "-c", config, before=["sh", "-c", 'ulimit -Sn 99; exec "$@"', "sh"])

    assert process.stderr.readline() == f"tenon: listening on unix:{folder}/t.sock\n"
    limits = Path(f"/proc/{process.pid}/limits").read_text()
    assert re.search(r"Max open files +(\d+) +\1 ", limits)
    process.send_signal(signal.SIGPIPE)
    process.send_signal(stop)

    assert process.wait(PATIENCE) == 0
    assert not (folder / "t.sock").exists()


def test_schema_check_follows_the_profile(cli, tmp_path):
    (tmp_path / "wide.yaml").write_text("type: string\nminLength: 1\n")
    (tmp_path / "odd.yaml").write_text("type: string\nminLenght: 1\n")

    portable = cli("schema", "check", "wide.yaml", "--portable")
    odd = cli("schema", "check", "odd.yaml")

    assert cli("schema", "check", "wide.yaml").returncode == 0
    assert portable.returncode == 2 and portable.stderr.startswith("wide.yaml:2:1: /minLength: ")
    assert odd.returncode == 2 and '"minLength"' in odd.stderr
    assert cli("schema", "check", "odd.yaml", "--lenient").returncode == 0


def test_schema_adapt_says_what_only_tenon_enforces(cli, tmp_path):
    schema = obj(["note"], score={"type": "integer", "maximum": 5}, note="string")
    (tmp_path / "s.json").write_text(json.dumps(schema))

    openai = cli("schema", "adapt", "s.json", "--provider", "openai")
    anthropic = cli("schema", "adapt", "s.json", "--provider", "anthropic")

    assert json.loads(openai.stdout)["required"] == ["score", "note"]
    assert "maximum" not in json.loads(anthropic.stdout)["properties"]["score"]
    assert "maximum" in anthropic.stderr


def test_schema_validate_judges_each_line(cli, tmp_path):
    (tmp_path / "s.yaml").write_text("properties: {day: {type: string, format: date}}")
    long = json.dumps({"day": "2027-01-02", "note": "x" * 200_000})
    lines = f'\ufeff{long}\r\n\r\n{{"day":"soon"}}\n{{"day":'

    done = cli("schema", "validate", "s.yaml", stdin=lines)

    verdicts = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [verdict["valid"] for verdict in verdicts] == [True, False, False]
    assert [(e["pointer"], e["keyword"]) for verdict in verdicts for e in verdict["errors"]] == [
        ("/day", "format"),
        ("", "json"),
    ]
    relaxed = cli("schema", "validate", "s.yaml", "--no-formats", stdin='{"day":"soon"}\n')
    assert (relaxed.returncode, relaxed.stdout) == (0, '{"valid":true,"errors":[]}\n')


def test_schema_validate_answers_a_line_before_the_next_arrives(start, tmp_path):
    (tmp_path / "s.yaml").write_text("type: integer")
    process = start("schema", "validate", tmp_path / "s.yaml", stdin=subprocess.PIPE)
    print("1", file=process.stdin, flush=True)
    assert json.loads(process.stdout.readline())["valid"]
