"""The MCP client, against a server that misbehaves on request."""

import base64
import json
import sys
import threading
from concurrent import futures
from pathlib import Path

import grpc
import pytest

from tests.e2e.tools import eventually, free_port, mcp_server, offered, use, value
from tests.e2e.tools.mcp_server import HttpServer
from tests.support import API_KEY, call, reply

STDIO = {"mcp": {"command": [sys.executable, "-S", mcp_server.__file__]}, "name": "lab"}


@pytest.fixture
def http(cleanup):
    return cleanup.enter_context(HttpServer())


@pytest.fixture(params=["stdio", "http"])
def source(request):
    if request.param == "stdio":
        return STDIO
    return {"mcp": {"url": request.getfixturevalue("http").url}, "name": "lab"}


def answered(daemon, model, result):
    """What becomes of this result of tools/call, or this JSON-RPC error."""
    return use(daemon, model, "answer", {"text": json.dumps(result)})


def text(words):
    return {"type": "text", "text": words}


def heard(daemon, model, method, **context):
    messages = value(use(daemon, model, "heard", context=context))["messages"]
    return [message for message in messages if message.get("method") == method]


def test_every_page_is_read_and_allow_picks_from_them_all(agent, model, source):
    assert list(offered(agent(tools=[source]), model)) == mcp_server.Session(None).tools
    daemon = agent(tools=[source | {"allow": ["answer", "pid"]}])
    assert list(offered(daemon, model)) == ["answer", "pid"]


def test_each_kind_of_result_reaches_the_model(agent, model, source):
    daemon = agent(tools=[source])
    pixels = base64.b64encode(b"\x89PNG").decode()

    def content(*blocks, **fields):
        return answered(daemon, model, {"content": blocks} | fields)

    assert value(content(text("one"), text("two"))) == "one\ntwo"
    assert value(content(text("007"))) == "007"
    assert value(content(text("half \ud83d"))).startswith("half \ufffd")
    assert value(content(text("x"), structuredContent={"id": 2**64})) == {"id": 2**64}
    assert content(text("No such city."), isError=True).error == "No such city."
    image = content({"type": "image", "mimeType": "image/png", "data": pixels})
    assert [(media.media_type, media.data) for media in image.media] == [("image/png", b"\x89PNG")]
    audio = content({"type": "audio", "mimeType": "audio/wav", "data": pixels})
    assert value(audio) == "[4 bytes of audio/wav were left out]"
    assert "Bad input" in answered(daemon, model, {"code": -32602, "message": "Bad input"}).error
    assert "did not finish" in answered(daemon, model, {"resultType": "input_required"}).error


def test_a_changed_list_is_read_again(agent, model, source):
    daemon = agent(tools=[source])
    assert len(heard(daemon, model, "tools/list")) == len(heard(daemon, model, "tools/list"))

    value(use(daemon, model, "grow"))

    eventually(lambda: "grown" in offered(daemon, model))


def test_the_server_s_ping_is_answered_and_its_other_requests_refused(agent, model, source):
    answers = value(use(agent(tools=[source]), model, "interview"))

    assert answers["ping"] == {"jsonrpc": "2.0", "id": "ask ping", "result": {}}
    assert answers["sampling/createMessage"]["error"]["code"] == -32601


def test_a_time_out_is_sent_on_as_a_cancellation(agent, model, source):
    daemon = agent(tools=[source | {"overrides": {"hang": {"timeout": "0.2s"}}}])

    assert use(daemon, model, "hang").error

    (cancelled,) = eventually(lambda: heard(daemon, model, "notifications/cancelled"))
    (hung,) = [m for m in heard(daemon, model, "tools/call") if m["params"]["name"] == "hang"]
    assert cancelled["params"]["requestId"] == hung["id"]


def test_runs_on_several_workers_share_a_session_and_get_their_own_answers(serve, model, source):
    daemon = serve(model.config(tools=[source]) | {"workers": 3})

    def respond(request):
        if request.results:
            return reply(request.results[0].text)
        return reply(call("answer", {"text": json.dumps({"content": [text(request.last_text)]})}))

    model.always(respond)
    prompts = [f"Run {number}." for number in range(24)]
    with futures.ThreadPoolExecutor(12) as pool:
        assert [run.response.text for run in pool.map(daemon.run, prompts)] == prompts
    assert len(heard(daemon, model, "tools/call")) == 25


def with_sessions(source, **keys):
    return source | {"mcp": source["mcp"] | keys}


@pytest.mark.parametrize(("keys", "seen"), [({}, [1, 1, 1, 2]), ({"shared": True}, [1, 2, 3, 4])])
def test_a_session_has_the_calls_of_one_tenant_unless_it_is_shared(
    agent, model, source, keys, seen
):
    daemon = agent(tools=[with_sessions(source, **keys)])

    calls = [heard(daemon, model, "tools/call", tenant=name) for name in ("a", "b", "", "a")]

    assert [len(each) for each in calls] == seen


def test_a_tenant_past_the_limit_is_refused_and_the_others_keep_their_state(agent, model, source):
    daemon = agent(tools=[with_sessions(source, max_sessions=1)])
    heard(daemon, model, "tools/call", tenant="a")

    assert "max_sessions (1)" in use(daemon, model, "pid", context={"tenant": "b"}).error
    assert len(heard(daemon, model, "tools/call", tenant="a")) == 2


def test_an_idle_tenant_s_program_ends_and_makes_room(agent, model):
    daemon = agent(tools=[with_sessions(STDIO, max_sessions=1, idle_timeout="100ms")])
    pid = value(use(daemon, model, "pid", context={"tenant": "a"}))["pid"]

    eventually(lambda: not Path(f"/proc/{pid}").exists())

    assert value(use(daemon, model, "pid", context={"tenant": "b"}))["pid"] != pid


def test_a_session_is_not_idle_while_a_call_is_open(agent, model, http):
    source = with_sessions({"mcp": {"url": http.url}}, idle_timeout="50ms")
    daemon = agent(tools=[source | {"overrides": {"hang": {"timeout": "0.5s"}}}])

    assert "timed out" in use(daemon, model, "hang", context={"tenant": "a"}).error

    eventually(lambda: [method for method, _ in http.seen].count("DELETE") == 1)


def test_every_tenant_s_session_ends_with_the_daemon(agent, model, http):
    daemon = agent(tools=[{"mcp": {"url": http.url}}])
    for name in "ab":
        heard(daemon, model, "tools/call", tenant=name)
    assert len(http.sessions) == 3

    daemon.stop()

    eventually(lambda: not http.sessions)


def test_a_program_that_dies_fails_its_call_once_and_is_started_again(agent, model):
    daemon = agent(tools=[STDIO])
    first = value(use(daemon, model, "pid"))["pid"]

    error = use(daemon, model, "die").error

    assert error == 'tool server "lab": it exited with status 3: out of cheese'
    assert value(use(daemon, model, "pid"))["pid"] != first


def test_a_program_gets_the_context_but_no_key_and_ends_with_the_daemon(agent, model):
    daemon = agent(tools=[STDIO | {"env": {"MODE": "test"}}])

    about = value(use(daemon, model, "pid", context={"tenant": "acme"}))

    assert about["env"]["MODE"] == "test"
    assert API_KEY not in about["env"].values()
    meta = heard(daemon, model, "tools/call", tenant="acme")[0]["params"]["_meta"]
    assert meta["tenon/context"] == {"tenant": "acme"}
    daemon.stop()
    eventually(lambda: not Path(f"/proc/{about['pid']}/cwd").exists())


def test_a_program_that_cannot_start_fails_the_run_with_its_last_words(agent):
    command = ["sh", "-c", "echo TOKEN is missing >&2; exit 1"]

    run = agent(tools=[{"mcp": {"command": command}, "name": "lab"}]).run()

    assert run.code == grpc.StatusCode.UNAVAILABLE
    assert 'tool server "lab": it exited with status 1: TOKEN is missing' in run.details


def test_an_expired_session_is_renewed_and_the_last_is_ended(agent, model, http):
    http.streams = False
    daemon = agent(tools=[{"mcp": {"url": http.url}}])
    offered(daemon, model)

    http.sessions.clear()

    assert len(heard(daemon, model, "tools/call")) == 1
    assert len(http.sessions) == 1
    daemon.stop()
    eventually(lambda: not http.sessions)


def test_a_url_gets_the_token_and_chosen_metadata_but_not_the_context(serve, model, http):
    source = {"mcp": {"url": http.url}, "token_env": "LAB_TOKEN", "forward_metadata": ["x-user"]}
    daemon = serve(model.config(tools=[source]), env={"LAB_TOKEN": "t0ken"})

    result = use(daemon, model, "heard", context={"tenant": "acme"}, metadata=[("x-user", "ada")])

    assert "acme" not in result.result_json
    assert {headers["authorization"] for _, headers in http.seen} == {"Bearer t0ken"}
    assert [headers["x-user"] for _, headers in http.seen if "x-user" in headers] == ["ada"]


def test_a_run_waits_for_a_url_or_fails_naming_only_its_host(agent, model, cleanup):
    port = free_port()
    source = {"mcp": {"url": f"http://127.0.0.1:{port}/s3cret?key=s3cret"}}

    run = agent(tools=[source | {"connect_timeout": "0.2s"}]).run()
    assert f'tool server "127.0.0.1:{port}"' in run.details
    assert "s3cret" not in run.details

    daemon = agent(tools=[source | {"connect_timeout": "60s"}])
    threading.Timer(0.3, lambda: cleanup.enter_context(HttpServer(port))).start()
    assert "pid" in offered(daemon, model)
